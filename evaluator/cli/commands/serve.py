"""`evaluator serve`: one domain as a standalone MCP server."""

from argparse import Namespace

from evaluator.catalog import open_suite
from evaluator.cli import DONE
from servers.core.serving import standalone
from servers.core.suites.source import SuiteSpec


def run(args: Namespace) -> int:
    source = SuiteSpec.from_arguments(args.server, args)
    standalone.serve(source, open_suite(source), args)
    return DONE
