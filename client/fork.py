"""The first turns of a saved episode, from which new episodes go on."""

from collections.abc import Sequence
from dataclasses import dataclass

from client.transcript import Transcript
from servers.core.episode import Call, Origin
from servers.core.message import Message
from servers.core.replay import replay_call
from servers.core.world import World

Turn = list[Message]
"""One message of either party, then the results of its tool calls."""


def turns(messages: Sequence[Message]) -> list[Turn]:
    """Group messages into turns. `--at-turn` counts them from 1."""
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
    """The turns that were played, without the greeting and the task's own history."""
    log: Sequence[Call]
    """The whole call log of the original episode."""

    def replay(self, world: World, transcript: Transcript) -> None:
        """Bring a new episode's World and transcript to the turn at which it was forked."""
        positions = [message.call for turn in self.turns for message in turn if message.call is not None]
        for call in self.log[: max(positions, default=-1) + 1]:
            replay_call(world, call)
        for message, *results in self.turns:
            transcript.add(message, results)
