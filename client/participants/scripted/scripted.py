"""A user that needs no model: it follows the task's script by rules, and its next message depends on nothing else."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from client.participant import Participant, PartyContext, Speaker
from client.participants.scripted.hearing import hear
from client.participants.scripted.names import Names
from client.participants.scripted.replies import reply
from client.participants.scripted.state import State
from client.participants.scripted.tool_use.hands import take
from client.participants.scripted.tool_use.steps import steps_in
from client.participants.scripted.tool_use.toolbox import Toolbox
from client.participants.scripted.unscripted import script_from
from client.transcript import STOP
from servers.core.message import Message, ToolCall
from servers.core.task import Script


class ScriptedUser(Participant):
    sees_answers = True  # only for the customer's own records, which `Names` reads from the starting state

    @asynccontextmanager
    async def open(self, context: PartyContext) -> AsyncIterator[Speaker]:
        script = context.task.script or script_from(context.task.user_scenario)
        toolbox, names = Toolbox(await context.tools()), Names.of(context.task.start_state, context.suite.data)

        async def speak(seen: Sequence[Message]) -> Message:
            move = next_move(script, toolbox, seen, names)
            return context.message(move) if isinstance(move, str) else context.message(None, [move])

        yield speak


def next_move(script: Script, toolbox: Toolbox, seen: Sequence[Message], names: Names | None = None) -> str | ToolCall:
    """What to say, or the next call to make first."""
    state = State.after(script, seen)
    turns = [n for n, message in enumerate(seen) if message.role == "assistant"]
    if not state.raised or not turns:
        return state.move_on()
    heard = hear(seen[turns[-1]].content or "")
    if heard.handed_over:
        return STOP
    earlier = hear(seen[turns[-2]].content or "").text if len(turns) > 1 else ""
    steps = steps_in(heard, toolbox, state, earlier) if toolbox.tools else []
    work = take(steps, toolbox, [heard.text, earlier], state)
    try:  # the turn is worked through afresh, with the results that are already in
        call = next(work)
        for result in (message for message in seen[turns[-1] :] if message.role == "tool"):
            call = work.send(result.content or "")
    except StopIteration as finished:
        return reply(state, heard, names or Names(), finished.value, [step.sentence for step in steps])
    return call
