"""Warnings about replies that may have cost a score because of how a model was set up or served."""

import re
from collections import Counter
from collections.abc import Iterator

from evaluator.options import is_model
from servers.core.episode import UNPLACED_CALLS, Episode
from servers.core.message import ENDED_EARLY, ROLE, FinishReason, Message, early_end

_CALL_AS_TEXT = re.compile(
    r"<[|｜]?(\w+:)?(tool[_▁]call|function_call|function=|python_tag)|\[TOOL_CALLS\]|\bto=functions\."  # noqa: RUF001
    r'|^(```\w*\s+)?(\[\s*)?\{\s*("type":\s*"function",\s*)?"name":\s*"\w+",\s*"(arguments|parameters)":'
)
_ADVICE: dict[FinishReason, str] = {"length": "; raise max_tokens in its model's arguments"}


class OddReplies:
    """Counts the episodes in which each kind of odd reply was seen."""

    def __init__(self, agent: str | None) -> None:
        self._may_be_a_service = is_model(agent)
        self._answered = False
        self._unplaced = 0
        self._early: Counter[tuple[str, FinishReason]] = Counter()
        self._calls_as_text: Counter[str] = Counter()

    def add(self, episode: Episode) -> None:
        self._may_be_a_service &= not any(m.role == "assistant" and m.tool_calls for m in episode.messages)
        self._answered |= episode.agent_usage.requests > 0
        self._unplaced += UNPLACED_CALLS in episode.notes
        self._early.update(
            (party, reason) for party in ROLE for reason in ENDED_EARLY if early_end(party, reason) in episode.notes
        )
        self._calls_as_text.update({message.party for message in episode.messages if _is_call_as_text(message)})

    def warnings(self, episodes: int) -> Iterator[str]:
        if self._may_be_a_service and self._answered and not self._calls_as_text["agent"]:
            yield (
                "the agent's model never called a tool; if you serve it yourself, check that its chat template shows "
                "it the tools; if it is a service with an MCP client of its own, test it with --agent URL --mcp-at PORT"
            )
        if self._unplaced:
            yield f"during {self._unplaced} of {episodes} episodes, {UNPLACED_CALLS}"
        for (party, reason), count in sorted(self._early.items()):
            yield f"in {count} of {episodes} episodes, {early_end(party, reason)}{_ADVICE.get(reason, '')}"
        for party, count in sorted(self._calls_as_text.items()):
            yield (
                f"in {count} of {episodes} episodes, the {party} wrote a tool call as text, which runs nothing; its "
                "server probably has no tool parser (for vLLM, set --enable-auto-tool-choice and --tool-call-parser)"
            )


def _is_call_as_text(message: Message) -> bool:
    return message.is_speech and bool(_CALL_AS_TEXT.search(message.spoken.lstrip()))
