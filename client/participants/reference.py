"""Either side of a conversation that plays a task's reference actions: a self-check, not a score."""

import json
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from itertools import groupby

from client.fork import turns
from client.participant import Participant, PartyContext, Speaker
from client.participants.replay import playback
from client.transcript import STOP
from servers.core.message import Message, Role, ToolCall
from servers.core.suite import Rules, Suite
from servers.core.task import Action, Task


class Reference(Participant):
    sees_answers = True

    @asynccontextmanager
    async def open(self, context: PartyContext) -> AsyncIterator[Speaker]:
        rules, actions = context.suite.rules, solution(context.suite, context.task)
        lines = _solo_script(actions) if rules.solo else _script(context.task, actions, rules)
        speak = playback(context, [*context.task.history, *lines])
        yield lambda seen: speak(_without_outages(seen))


def solution(suite: Suite, task: Task) -> list[Action]:
    """The task's actions. An official task also gets the look-ups that it leaves out, and what an erratum adds."""
    conventions, actions = suite.domain.conventions, task.actions
    if not suite.official:
        return actions
    if conventions.first_steps and not any(action.name in conventions.identifying_tools for action in actions[:1]):
        actions = [*conventions.first_steps(suite.data, task), *actions]
    if erratum := conventions.erratum(task):
        actions = [*actions, *(action for action in erratum.corrected(task).actions if action not in actions)]
    return actions


def _without_outages(seen: Sequence[Message]) -> list[Message]:
    """A call that `--stress` blocked counts as not yet made, so that it is made again."""
    return [message for turn in turns(seen) if turn[-1].stress != "unavailable" for message in turn]


def _script(task: Task, steps: list[Action], rules: Rules) -> Iterator[Message]:
    if not task.history or (task.history[-1].role == "assistant" and task.history[-1].is_speech):
        yield Message(role="user", content="Hello. Yes, please go ahead with everything that I came for.")
    before_end = [action for action in steps if action.name not in rules.ending_tools]
    for party, actions in groupby(before_end, key=lambda action: action.party):
        if party == "agent":
            yield from (_calling("assistant", action) for action in actions)
        else:
            theirs = list(actions)
            yield Message(role="assistant", content="\n".join(map(_asking_for, theirs)))
            yield from (_calling("user", action) for action in theirs)
            yield Message(role="user", content="Done. Yes, go on.")
    yield Message(role="assistant", content=_closing_words(task))
    if final := [action for action in steps if action.name in rules.ending_tools]:
        yield Message(role="user", content="Yes, please.")
        yield _calling("assistant", final[0])
    yield Message(role="user", content=STOP)


def _solo_script(actions: list[Action]) -> Iterator[Message]:
    for action in actions:
        yield _calling("assistant", action)
    yield Message(role="assistant", tool_calls=[ToolCall(name="done", arguments={})])


def _calling(role: Role, action: Action) -> Message:
    return Message(role=role, tool_calls=[ToolCall(name=action.name, arguments=action.arguments)])


def _asking_for(action: Action) -> str:
    return f"Please run {action.name}({json.dumps(action.arguments)})."


def _closing_words(task: Task) -> str:
    return "\n".join(
        ["That is all taken care of.", *(f"Note: {fact}" for fact in task.criteria.communicate_info or [])]
    )
