"""`evaluator serve`: one domain as a standalone MCP server."""

from argparse import ArgumentParser, Namespace

from evaluator.catalog import open_suite
from evaluator.cli import DONE
from evaluator.cli.flags import add_server, source_of
from servers.core.serving import standalone


def add_arguments(parser: ArgumentParser) -> None:
    add_server(parser)
    standalone.add_arguments(parser)


def run(args: Namespace) -> int:
    source = source_of(args)
    standalone.serve(source, open_suite(source), args)
    return DONE
