"""Runs the chosen subcommand, and turns bad input into one line of error."""

import logging
from argparse import Namespace
from importlib import import_module

from pydantic import BaseModel

from client.keys import load_keys, redact
from evaluator.cli import BAD_INPUT
from evaluator.reports.terminal import notice
from servers.core.errors import InputError, first_cause


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice("warning", redact(record.getMessage()))


def dispatch(args: Namespace) -> int:
    log, warnings = logging.getLogger("evaluator"), _Warnings()
    log.addHandler(warnings)
    try:
        load_keys()
        if args.command == "run":
            _import_mcps_types_unbuilt()
        status: int = import_module(f"evaluator.cli.commands.{args.command}").run(args)
    except (InputError, OSError, BaseExceptionGroup) as error:
        cause = first_cause(error)
        if isinstance(cause, OSError) and cause.filename:  # even asking whether a path exists can be refused
            cause = InputError(f"{cause.filename}: {cause.strerror}")
        if not isinstance(cause, InputError):
            raise cause from None
        notice("error", redact(str(cause)))
        return BAD_INPUT
    finally:
        log.removeHandler(warnings)
    return status


def _import_mcps_types_unbuilt() -> None:
    """The MCP SDK has hundreds of models, and a run uses a few. Building them at first use saves 0.1 s."""
    BaseModel.model_config["defer_build"] = True  # each model copies this setting as it is defined
    try:
        import_module("mcp_types.methods")
    finally:
        del BaseModel.model_config["defer_build"]
