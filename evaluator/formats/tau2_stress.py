"""How an episode under `--stress` is written in tau2-bench's format, and read back.

tau2-bench grades by running every writing call of the messages again, and expects the recorded result. So the messages
that we export tell what the server did. What the agent was told instead is kept beside them, by message.
"""

from collections.abc import Mapping
from typing import Any

from client.fork import turns
from servers.core.episode import Call, Episode
from servers.core.message import Message

NOT_RUN = "not_run__"
"""Before the name of a call that was blocked. tau2-bench passes over a tool that it does not know."""


def stressed_calls(episode: Episode) -> dict[int, Call]:
    """By the position of the message that answers each."""
    marked = ((n, message.call) for n, message in enumerate(episode.messages) if message.stress)
    return {n: episode.calls[position] for n, position in marked if position is not None}


def as_served(episode: Episode) -> list[Message]:
    hit, messages = stressed_calls(episode), list[Message]()
    for message, *results in turns(episode.messages):
        calls = list(message.tool_calls or [])
        for n, result in enumerate(results):
            if logged := hit.get(len(messages) + 1 + n):
                results[n] = result.model_copy(update={"content": logged.output, "error": logged.error})
                if logged.stress == "unavailable":
                    calls[n] = calls[n].model_copy(update={"name": NOT_RUN + logged.tool})
        messages += [message.model_copy(update={"tool_calls": calls or None}), *results]
    return messages


def restore(messages: list[dict[str, Any]], saved: Mapping[str, Any]) -> dict[int, Call]:
    """Turn exported messages back into what the agent saw, and return the calls that were hit."""
    hit = {int(position): Call.model_validate(call) for position, call in saved.items()}
    for position, call in hit.items():
        messages[position] |= {"content": call.output_shown, "error": call.error_shown, "stress": call.stress}
    for message in messages if hit else ():
        for made in message.get("tool_calls") or ():
            made["name"] = made["name"].removeprefix(NOT_RUN)
    return hit
