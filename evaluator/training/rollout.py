"""One episode whose agent is the caller."""

import copy
from typing import Any

from client.chat_format import to_chat
from client.loop import EpisodeLoop
from client.models.model import Model
from evaluator.formats.datasets.schemas import chat_tools
from evaluator.grading import Verdict
from evaluator.grading.floor import do_nothing_verdict
from evaluator.run.judge import judge_and_grade
from evaluator.training.actions import Action, read_action
from evaluator.training.recorder import Recorder
from evaluator.training.shaping import shaped_reward
from servers.core.episode import Episode, Usage
from servers.core.errors import InputError
from servers.core.message import Message
from servers.core.task import Task


class Rollout:
    """Comes from `Environment.reset`. It holds nothing open, so one that is no longer wanted can just be dropped."""

    def __init__(self, live: EpisodeLoop, judge: Model | None, recorder: Recorder | None) -> None:
        self._live, self._judge, self._recorder = live, judge, recorder
        self._stepping = False
        self.episode: Episode | None = None
        """The record, once it is done."""
        self.verdict = Verdict()
        """Empty until it is done."""

    @property
    def task(self) -> Task:
        """It holds the answers: not for the policy's eyes."""
        return self._live.task

    @property
    def domain(self) -> str:
        return self._live.suite.domain.name

    @property
    def system_prompt(self) -> str:
        return self._live.contexts["agent"].prompt

    @property
    def tools(self) -> list[dict[str, Any]]:
        """In chat format, with every `$ref` written out."""
        return chat_tools(self._live.contexts["agent"].endpoint.tools())

    @property
    def messages(self) -> list[dict[str, Any]]:
        """All that the agent has seen, in chat format, from the system prompt on."""
        return to_chat(self.system_prompt, self._live.transcript.view("agent"), "agent")

    @property
    def done(self) -> bool:
        return self.episode is not None

    @property
    def truncated(self) -> bool:
        """It was cut off by the limit on steps."""
        return self.episode is not None and self.episode.ending == "max_steps"

    @property
    def reward(self) -> int | None:
        """None until it is done, and after an outage. So are the other scores."""
        return self.verdict.reward

    @property
    def strict(self) -> int | None:
        return self.verdict.strict

    @property
    def partial_credit(self) -> float | None:
        return self.verdict.partial_credit

    @property
    def shaped_reward(self) -> float | None:
        """1 for passing both `reward` and `strict`. A failure gets from 0, for doing nothing, to 0.5."""
        if self.reward is None:
            return None
        return shaped_reward(self.verdict, do_nothing_verdict(self._live.suite, self.task))

    @property
    def error(self) -> str | None:
        """The outage, of the user's model, the judge or a tool, that left it without a reward."""
        return self.verdict.error

    async def step(self, action: Action) -> list[dict[str, Any]]:
        """Take the agent's turn, and give what it sees next: the results of its calls, or the user's answer."""
        self._check_idle()
        if self.done:
            raise InputError("this rollout is done; reset for a new one")
        message, before = read_action(action), len(self._live.transcript.view("agent"))
        self._live.contexts["agent"].usage.add(Usage(requests=1, cost=None))
        await self._advance(message)
        news = to_chat("", self._live.transcript.view("agent")[before:], "agent")[1:]
        return [entry for entry in news if entry["role"] != "assistant"]

    def fork(self) -> "Rollout":
        """An independent copy, which costs what the episode has touched and not the size of the database."""
        self._check_idle()
        fork = copy.copy(self)
        fork._live = self._live.fork()
        return fork

    async def _advance(self, message: Message | None) -> None:
        live = self._live
        self._stepping = True
        try:
            await live.step(message)
            if live.transcript.ending:
                episode = live.record()
                self.verdict = await judge_and_grade(self._judge, live.suite, live.task, episode)
                self.episode = episode
        except BaseException as error:  # half a step cannot be gone on from
            problem = f"a step was interrupted by {type(error).__name__}"
            live.transcript.end("infrastructure_error", problem)
            self.episode, self.verdict = live.record(), Verdict(error=problem)
            raise
        finally:
            self._stepping = False
            if self.episode and self._recorder:
                self.episode = self._recorder.add(self.task, self.episode, self.verdict)

    def _check_idle(self) -> None:
        if self._stepping:
            raise InputError("this rollout is in the middle of a step; await that first")
