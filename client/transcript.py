"""The rules of a conversation, with no input or output: who speaks next, who sees what, and when it is over."""

import copy
from collections.abc import Callable, Sequence

from servers.core.episode import Ending
from servers.core.message import ROLE, Message, Party
from servers.core.suite import Rules

STOP = "###STOP###"
NUDGE = "Your last reply was empty. Please write a message or call a tool."
OTHER: dict[Party, Party] = {"agent": "user", "user": "agent"}
SPARE_TURNS = 3
"""For each error that `--stress` injects, the agent gets this many more turns, in which to check and try again."""
MOST_STRETCH = 4
"""Spare turns stretch a limit to this many times its size at most, so that an agent in a loop is still stopped."""


class Transcript:
    def __init__(self, rules: Rules, history: Sequence[Message] = ()) -> None:
        self.rules = rules
        self.messages = list(history)
        self.next: Party = "agent" if rules.solo else "user"
        self.ending: Ending | None = None
        self.problem: str | None = None
        self.nudges = 0
        """How often the party whose turn it is has been nudged since the last message."""
        self.on_end: Callable[[], None] = lambda: None
        self._steps = -1 if rules.solo else 0  # a solo agent's first message is free, like the greeting
        self._errors = self._agent_turns = self._spare_turns = 0
        self._user_has_left = False
        if history:
            last = history[-1]
            self.next = OTHER[last.party] if last.is_speech else last.party
            self._user_has_left = rules.last_word and any(map(self._is_stop, history[:-1]))
            if self._is_stop(last):
                self.end("user_stop")
        elif rules.record_greeting and not rules.solo:
            self.messages.append(Message(role="assistant", content=rules.greeting))

    def fork(self) -> "Transcript":
        """An independent copy. It shares the messages so far, which are never edited."""
        fork = copy.copy(self)
        fork.messages, fork.on_end = list(self.messages), lambda: None
        return fork

    def view(self, party: Party) -> list[Message]:
        """A party's own messages and results, and the other's speech. Text beside a tool call is not passed on.

        A view only grows, so nudges stay in it: a provider may have signed all that came before its model's reasoning.
        """
        seen: list[Message] = []
        for message in self.messages:
            if message.party == party:
                if message.nudges:
                    seen += _nudges(party, message.nudges)
                seen.append(message)
            elif message.is_speech:
                seen.append(_as_heard(message))
        if party == self.next and not self.ending:
            seen += _nudges(party, self.nudges)
        if party == "user" and not self.rules.record_greeting:
            return [Message(role="assistant", content=self.rules.greeting), *seen]
        if self._user_has_left:
            return [self._without_markers(message) if message.role == "user" else message for message in seen]
        return seen

    def admit(self, message: Message) -> Message:
        """A message as the rules let it stand, before its calls are run."""
        calls = message.tool_calls or []
        if self.rules.solo and any(call.name in self.rules.ending_tools for call in calls):
            return Message(role="assistant", content=STOP, nudges=self.nudges, tokens=message.tokens)
        calls = [
            call.model_copy(update={"id": call.id or f"call_{len(self.messages)}_{n}", "requestor": message.role})
            for n, call in enumerate(calls[:1] if self.rules.first_call_only else calls)
        ]
        nudges = self.nudges if message.party == self.next else 0
        return message.model_copy(update={"tool_calls": calls or None, "nudges": nudges})

    def add(self, message: Message, results: Sequence[Message] = ()) -> None:
        """Record an admitted message, with the results of its calls. Nothing is recorded after the end."""
        if self.ending:
            return
        self.messages += [message, *results]
        self.nudges = 0
        self._steps += 2 if results else 1
        self._errors += sum(result.error and not result.is_injected_error for result in results)
        self._spare_turns += SPARE_TURNS * sum(result.is_injected_error for result in results)
        self._agent_turns += message.party == "agent"
        ending = self._after_calls(message) if results else self._after_speech(message)
        if limit := self._limit_reached(ended=ending is not None):
            self.end(*limit)  # even over a stop in the same step, as in tau2-bench
        elif ending:
            self.end(ending, "in solo mode the agent may only call tools" if ending == "agent_error" else None)

    def hang_up(self, last_words: str = "") -> None:
        message = Message(role="assistant", content=last_words).with_reasoning_apart()
        if message.spoken.strip() and not self.ending:
            self.messages.append(message)
        self.end("user_stop" if self._user_has_left else "agent_stop")

    def end(self, ending: Ending, problem: str | None = None) -> None:
        """The first ending wins."""
        if self.ending is None:
            self.ending, self.problem = ending, problem
            self.on_end()

    def void(self, problem: str) -> None:
        """End in an outage, even if the episode has just ended in another way."""
        self.end("infrastructure_error", problem)
        if self.ending != "infrastructure_error":
            self.ending, self.problem = "infrastructure_error", problem

    def _after_calls(self, message: Message) -> Ending | None:
        names = [call.name for call in message.tool_calls or [] if message.party == "agent" and call.malformed is None]
        return next(filter(None, map(self.rules.ending_tools.get, names)), None)

    def _after_speech(self, message: Message) -> Ending | None:
        self.next = OTHER[message.party]
        if self.rules.solo:
            return "agent_stop" if STOP in (message.content or "") else "agent_error"
        if message.party == "agent":
            return "user_stop" if self._user_has_left else None
        if not self._is_stop(message):
            return None
        self._user_has_left = self.rules.last_word and bool(self._without_markers(message).content)
        return None if self._user_has_left else "user_stop"

    def _limit_reached(self, ended: bool) -> tuple[Ending, str] | None:
        rules = self.rules
        if rules.max_errors is not None and self._errors >= rules.max_errors:
            return "too_many_errors", f"{self._errors} tool calls failed; the limit is {rules.max_errors}"
        if _used_up(self._steps, rules.max_steps, spare=2 * self._spare_turns):
            return "max_steps", f"the limit of {rules.max_steps} steps was reached"
        out_of_turns = _used_up(self._agent_turns, rules.max_agent_turns, spare=self._spare_turns)
        if out_of_turns and self.next == "agent" and not ended:
            return "max_steps", f"the agent used all of its {rules.max_agent_turns} turns"
        return None

    def _is_stop(self, message: Message) -> bool:
        spoken = message.spoken if message.role == "user" and message.is_speech else ""
        return any(marker in spoken for marker in self.rules.stop_markers)

    def _without_markers(self, message: Message) -> Message:
        text = message.content or ""
        for marker in self.rules.stop_markers:
            text = text.replace(marker, "")
        return message.model_copy(update={"content": text.strip()})


def _used_up(count: int, limit: int | None, spare: int) -> bool:
    return limit is not None and count >= min(limit + spare, limit * MOST_STRETCH)


def _nudges(party: Party, count: int) -> list[Message]:
    return [Message(role=ROLE[OTHER[party]], content=NUDGE) for _ in range(count)]


def _as_heard(message: Message) -> Message:
    message = message.with_reasoning_apart()
    return message.model_copy(update={"thinking": None}) if message.thinking else message
