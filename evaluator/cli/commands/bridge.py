"""`evaluator bridge`: an episode's URL as a stdio MCP server."""

import os
from argparse import Namespace

import anyio

from client.agents.bridge import bridge
from evaluator.cli import DONE
from servers.core.errors import InputError
from servers.core.serving.fixed_url import bearer_token


def run(args: Namespace) -> int:
    if not (url := args.url or os.environ.get("TAU_MCP_URL")):
        raise InputError("name the episode's URL, or set TAU_MCP_URL")
    anyio.run(bridge, url, bearer_token())
    return DONE
