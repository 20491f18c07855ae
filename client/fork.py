"""The first turns of a saved episode, from which new episodes go on."""

from collections.abc import Sequence
from dataclasses import dataclass

from client.transcript import Transcript
from servers.core.episode import Call, Origin
from servers.core.message import Message
from servers.core.world import World

Turn = list[Message]
"""One message of either party, then the results of its tool calls."""


def turns(messages: Sequence[Message]) -> list[Turn]:
    """People count them from 1."""
    found: list[Turn] = []
    for message in messages:
        if message.role == "tool" and found:
            found[-1].append(message)
        else:
            found.append([message])
    return found


@dataclass(frozen=True)
class Fork:
    origin: Origin
    turns: Sequence[Turn]
    """Those that were played: not the greeting or the task's own history."""
    log: Sequence[Call]
    """The whole of the original's."""

    def replay(self, world: World, transcript: Transcript) -> None:
        """Bring a new episode to the fork. Only calls that can write run again; the rest keep their output."""
        positions = [message.call for turn in self.turns for message in turn if message.call is not None]
        for call in self.log[: max(positions, default=-1) + 1]:
            tool = world.tool(call.by, call.tool)
            if call.changes or (tool and tool.mutates):
                world.call(call.by, call.tool, call.args)
            else:
                world.calls.append(call)
        for message, *results in self.turns:
            transcript.add(message, results)
