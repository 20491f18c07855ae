"""Whether a run may go on with the settings given now: only if they would have given the same results."""

import logging
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from client.models.arguments import ADDRESSES, settings_of
from evaluator.options import MODEL_ARGUMENTS, RunOptions, is_model
from evaluator.run.participants import resolve
from evaluator.storage.folder import RunFolder
from evaluator.storage.saved import Header
from servers.core.errors import InputError
from servers.core.io.printing import shorten

_FREE, _SELECTION = RunOptions.marked("resume_may_change"), RunOptions.marked("selects_tasks")
_log = logging.getLogger("evaluator")


def check_resumable(folder: RunFolder, now: Header, task_ids: Collection[str], keeps_episodes: bool) -> Header:
    """The header that the run started with. Raises `InputError`, naming all that differs.

    If no episode is kept, there is nothing to mix with, so the set-up may be mended in any way but for the suite.
    """
    was = folder.header()
    settings = _settings if keeps_episodes else _suite
    changed = list(_differences(settings(was), settings(now)))
    if keeps_episodes and not changed:
        changed += _edited_files(was.files or {}, now.files or {})
    if now.options.num_trials < was.options.num_trials:
        changed.append(f"num_trials was {was.options.num_trials}, now {now.options.num_trials}, and can only grow")
    if was.suite.hash == now.suite.hash and (folder.withheld() or folder.tasks()).keys() != set(task_ids):
        chosen = _differences(*(header.options.model_dump(include=_SELECTION) for header in (was, now)))
        changed += list(chosen) or ["the tasks differ"]
    if changed:
        raise InputError(f"cannot resume {folder.path}: {'; '.join(changed)}")
    return was


def warn_of_moved_servers(was: Header, now: Header) -> None:
    """A restarted server often has a new port, and only the user can know that it holds the same model."""
    for moved in _differences(_addresses(was.options), _addresses(now.options)):
        _log.warning("%s: the same model must answer there", moved)


def _differences(was: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for name in {**was, **now}:
        if was.get(name) != now.get(name):
            yield f"{name} was {_brief(was.get(name))}, now {_brief(now.get(name))}"


def _edited_files(was: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    for name, digest in was.items():
        if now.get(name) != digest:
            yield f"the file {name} {'has changed' if name in now else 'is gone'} since the run began"


def _suite(header: Header) -> dict[str, Any]:
    return {f"suite {name}": value for name, value in header.suite.settings().items()}


def _settings(header: Header) -> dict[str, Any]:
    options = header.options
    plain = options.model_dump(exclude={*_FREE, *_SELECTION, *MODEL_ARGUMENTS, "num_trials", "user_llm"})
    if is_model(options.agent):  # the SPEC says the same
        del plain["agent_llm"]
    arguments = {f"{role}_llm_args": choice.arguments for role, choice in resolve(options).items()}
    arguments["variant_args"] = header.source.settings
    each = {f"{flag} {name}": value for flag, given in arguments.items() for name, value in settings_of(given).items()}
    return _suite(header) | {"solo": header.source.solo} | plain | each


def _addresses(options: RunOptions) -> dict[str, Any]:
    return {
        f"{flag} {name}": (getattr(options, flag) or {}).get(name) for flag in MODEL_ARGUMENTS for name in ADDRESSES
    }


def _brief(value: object) -> str:
    return "not set" if value is None else shorten(repr(value), 120)
