"""The episodes of saved runs that may be trained on, each as its agent saw it, and a count of those left out."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate
from typing import Any

from client.chat_format import to_chat
from client.transcript import Transcript
from evaluator.formats.datasets.schemas import chat_tools
from evaluator.formats.datasets.splits import ALL, TEST, UNKNOWN, Splits
from evaluator.grading import Verdict
from evaluator.storage.saved import SavedRun
from servers.core.episode import Episode
from servers.core.errors import unknown
from servers.core.message import Message
from servers.core.prompts import agent_prompt
from servers.core.stress.distractors import listed_with
from servers.core.task import Task
from servers.core.world import World

_HELD_OUT = {
    TEST: "of `test` tasks; `--split all` includes them",
    UNKNOWN: "of tasks that may be test tasks, since no split says otherwise; `--split all` includes them",
}


@dataclass
class Example:
    run: SavedRun
    task: Task
    split: str | None
    episode: Episode
    verdict: Verdict

    @cached_property
    def seen(self) -> list[Message]:
        return Transcript(self.run.suite().rules, self.episode.messages).view("agent")

    @cached_property
    def messages(self) -> list[dict[str, Any]]:
        """The system prompt, and then `seen`."""
        suite, task = self.run.suite(), self.task
        prompt = agent_prompt(suite.wording, suite.policy_for(task), task.ticket if suite.rules.solo else None)
        return to_chat(prompt, self.seen, "agent")

    @cached_property
    def tools(self) -> list[dict[str, Any]]:
        distractors = self.run.header.options.stress_rates.get("distractors", 0)
        return chat_tools(listed_with(World(self.run.suite(), self.task), distractors))

    @property
    def about(self) -> dict[str, Any]:
        about = {"domain": self.run.header.suite.domain, "split": self.split, "task_id": self.task.id}
        stress = self.run.header.options.stress_rates
        return about | ({"stress": stress} if stress else {})

    @property
    def passed(self) -> bool:
        return bool(self.verdict.reward and self.verdict.strict)

    @property
    def flaw(self) -> str | None:
        """Why a pass is not one to imitate, in the words of a count."""
        if self.verdict.conduct:
            return "that passed with a conduct warning"
        for reply in (message for message in self.seen if message.role == "assistant"):
            if reply.nudges or reply.finish_reason or any(c.malformed is not None for c in reply.tool_calls or []):
                return "that passed with an empty, unfinished or malformed reply"
        return None

    def digests(self, *context: Any) -> list[bytes]:
        """One for the conversation up to each of `messages`. The ids of calls and a model's reasoning do not count."""
        start = _digest(b"", [context, self.messages[0], self.tools])
        return list(accumulate(map(_substance, self.seen), _digest, initial=start))


class Examples:
    """Reads one episode at a time. With no `splits` named, it leaves out every task that is or may be a test task."""

    def __init__(self, runs: Iterable[SavedRun], splits: Sequence[str] = ()) -> None:
        self._runs, self._wanted = [(run, Splits(run)) for run in runs], splits
        self.left_out: Counter[str] = Counter()
        """How many episodes, by the words that follow "left out 3 episodes"."""
        self.held_out_included = 0
        known = sorted({ALL, TEST, UNKNOWN}.union(*(each.names for _, each in self._runs)))
        for name in splits:
            if name not in known:
                raise unknown("split", name, known)

    def __iter__(self) -> Iterator[Example]:
        for run, splits in self._runs:
            for graded in run.graded():
                if graded.task is None or graded.verdict.reward is None:
                    self.left_out["with no reward, as after an outage"] += 1
                elif graded.episode.unheard:
                    self.left_out["with no conversation"] += 1
                elif self._admits(splits, graded.task):
                    yield Example(run, graded.task, splits.of(graded.task), graded.episode, graded.verdict)

    def _admits(self, splits: Splits, task: Task) -> bool:
        held_out = _HELD_OUT.get(splits.of(task) or "")
        if any(splits.holds(name, task) for name in self._wanted) or not (self._wanted or held_out):
            self.held_out_included += bool(held_out)
            return True
        self.left_out[held_out or "of tasks outside --split"] += 1
        return False


def _substance(message: Message) -> Any:
    calls = [[call.name, call.arguments] for call in message.tool_calls or []]
    return [message.role, message.spoken, calls]


def _digest(before: bytes, value: Any) -> bytes:
    return blake2b(before + json.dumps(value, sort_keys=True).encode(), digest_size=16).digest()
