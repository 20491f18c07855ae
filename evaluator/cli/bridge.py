"""`evaluator bridge`: an episode's URL as a stdio MCP server."""

import os
from argparse import ArgumentParser, Namespace

import anyio

from client.agents.bridge import bridge
from evaluator.cli import DONE
from servers.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="the episode's (default: $TAU_MCP_URL)")


def run(args: Namespace) -> int:
    if not (url := args.url or os.environ.get("TAU_MCP_URL")):
        raise InputError("name the episode's URL, or set TAU_MCP_URL")
    anyio.run(bridge, url)
    return DONE
