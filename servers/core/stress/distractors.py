"""Tools that look like a server's own and do not help. They are made from its list of tools, so they suit any server.

Each says truthfully what it does, so that an agent which reads the description or the answer is not misled.
"""

from collections.abc import Mapping
from functools import lru_cache
from math import ceil
from typing import NamedTuple
from zlib import crc32

from servers.core.external import ExternalTool
from servers.core.suite import Suite
from servers.core.tools import Tool
from servers.core.world import World

_MOST_TOOLS, _LONGEST_NAME = 120, 64
"""Providers refuse a longer name, and more than 128 tools. The talking tools need room too."""

# Each has a name, a description and an answer.
_LIKE_A_WRITE = (
    (
        "{}_draft",
        "Prepare a {} request as a draft. A draft has no effect on any record.",
        "The draft is ready. It has not been carried out.",
    ),
    (
        "{}_sandbox",
        "Send a {} request to the training system, which is separate from the live records.",
        "The training system received the request. Live records are not affected.",
    ),
)
_LIKE_A_READ = (
    (
        "{}_archive",
        "Like {}, but for the archive of a system that has been retired.",
        "The archive has no such entry. It does not cover current records.",
    ),
    (
        "{}_report",
        "Order a printable report of what {} returns, for the back office.",
        "The report was ordered for the back office. It is not available in this conversation.",
    ),
)


class Distractor(NamedTuple):
    tool: Tool
    imitates: str
    answer: str


def spared_tools(suite: Suite) -> set[str]:
    """These close a conversation, which leaves no room to try again, so no stress touches them."""
    return {*suite.rules.ending_tools, suite.domain.conventions.hand_over}


def distractors(world: World, share: float) -> Mapping[str, Distractor]:
    """By name, for this share of the agent's tools. No seed changes them, since clients keep their list of tools."""
    return _distractors(tuple(world.tools("agent")), frozenset(spared_tools(world.suite)), share) if share else {}


@lru_cache(maxsize=64)
def _distractors(tools: tuple[Tool, ...], spared: frozenset[str], share: float) -> dict[str, Distractor]:
    models = [tool for tool in tools if tool.kind in ("read", "write") and tool.name not in spared]
    taken = {tool.name for tool in tools}
    made = (_look_alike(tool) for tool in sorted(models, key=lambda tool: crc32(tool.name.encode())))
    usable = [each for each in made if each.tool.name not in taken and len(each.tool.name) <= _LONGEST_NAME]
    count = min(ceil(share * len(models)), max(_MOST_TOOLS - len(tools), 0))
    return {each.tool.name: each for each in usable[:count]}


def listed_with(world: World, share: float) -> list[Tool]:
    """The agent's tools, with each distractor next to the tool that it imitates."""
    beside = {each.imitates: [each.tool] for each in distractors(world, share).values()}
    return [shown for tool in world.tools("agent") for shown in (*beside.get(tool.name, ()), tool)]


def _look_alike(tool: Tool) -> Distractor:
    forms = _LIKE_A_WRITE if tool.kind == "write" else _LIKE_A_READ
    name, description, answer = forms[len(tool.name) % len(forms)]
    listing = {"name": name.format(tool.name), "description": description.format(tool.name), "inputSchema": tool.schema}
    listing["annotations"] = {"readOnlyHint": tool.kind == "read", "openWorldHint": False}
    return Distractor(ExternalTool.of(listing), tool.name, answer)
