"""Holds our verdicts against those that a results file recorded. No score depends on what was recorded."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from json import dumps

from pydantic import BaseModel, Field

from evaluator.storage.saved import Graded, SavedRun
from servers.core.episode import Call, Episode
from servers.core.task import Action, Task

_Calls = frozenset[str]
_CAUSES = {
    "other_task": "the conversation carries the id of another task",
    "task_changed": "the verdict was recorded for another version of the task",
    "replay": "a write goes otherwise on replay, as it does with another database or version of the tools",
    "judge": "the judge was left out, or answered otherwise",
    "rules": "the verdict was recorded by other rules or on other data, as in another release or a fork",
}


class Recorded(BaseModel):
    """What a file says of one conversation's outcome. None stands for what it does not say."""

    passed: bool | None = None
    actions: list[Action] | None = None
    """The solution that it was graded against."""
    basis: list[str] | None = None
    judge_passed: bool | None = None
    refused_now: list[str] = Field(default_factory=list)
    """Each write that worked then and is refused on replay, with the refusal."""
    accepted_now: list[str] = Field(default_factory=list)
    """Each write that was refused then and works on replay, with the refusal."""


class RecordedEpisode(Episode):
    recorded: Recorded = Field(default_factory=Recorded, exclude=True)
    stressed: dict[int, Call] = Field(default_factory=dict, exclude=True)
    """In an export of ours: the calls that `--stress` hit, by the position of the message that answers each."""


class Agreement(BaseModel):
    """How far grading a file again bears out what it recorded. The lists hold ids of episodes."""

    warnings: list[str]
    """The rest in words. Empty when everything agrees."""
    compared: int
    """Conversations that have both a recorded verdict and one of ours."""
    passes: int
    """The recorded ones, among those."""
    differ: int
    causes: dict[str, list[str]]
    """The episodes whose verdicts differ, by likely cause, the commonest first."""
    refused_on_replay: list[str]
    accepted_on_replay: list[str]


class AgreementCheck:
    def __init__(self, run: SavedRun) -> None:
        self._run = run
        self._recorded_passes: list[bool] = []
        self._causes: dict[str, dict[str, str]] = {}
        """By cause and then by episode, the words that make it an example."""
        self._refused: dict[str, str] = {}
        self._accepted: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def add(self, graded: Graded) -> None:
        task, episode, reward = graded.task, graded.episode, graded.verdict.reward
        if not (task and isinstance(episode, RecordedEpisode)):
            return
        recorded, example = episode.recorded, f"task {task.id}, trial {episode.trial}"
        for found, writes in ((self._refused, recorded.refused_now), (self._accepted, recorded.accepted_now)):
            if writes:
                found[episode.id] = f"{example}: {writes[0]}"
        if recorded.passed is None or reward is None:
            return
        self._recorded_passes.append(recorded.passed)
        if recorded.passed != bool(reward):
            other = self._other_task(task, episode)
            cause = "other_task" if other else _cause(task, episode)
            self._counts[cause] += 1
            self._causes.setdefault(cause, {})[episode.id] = example + (f", which fits task {other}" if other else "")

    def result(self) -> Agreement | None:
        """None where nothing was recorded to hold our verdicts against."""
        if not (self._recorded_passes or self._refused or self._accepted):
            return None
        return Agreement(
            warnings=list(self.warnings()),
            compared=len(self._recorded_passes),
            passes=sum(self._recorded_passes),
            differ=self._counts.total(),
            causes={cause: list(self._causes[cause]) for cause, _ in self._counts.most_common()},
            refused_on_replay=list(self._refused),
            accepted_on_replay=list(self._accepted),
        )

    def warnings(self) -> Iterator[str]:
        if self._counts:
            causes = (f"{_CAUSES[c]} ({n:,}, such as {_first(self._causes[c])})" for c, n in self._counts.most_common())
            yield (
                f"{self._counts.total():,} of {len(self._recorded_passes):,} verdicts differ from the recorded ones "
                f"({sum(self._recorded_passes):,} recorded as passed), so this score may not be the agent's own. "
                f"The likely cause: {'; or '.join(causes)}"
            )
        for found, then, now in ((self._refused, "worked", "is refused"), (self._accepted, "was refused", "works")):
            if found:
                yield (
                    f"in {len(found):,} of the conversations, a write that {then} when recorded {now} on replay. "
                    f"The likely cause is another database, starting state or version of the tools ({_first(found)})"
                )

    def _other_task(self, task: Task, episode: RecordedEpisode) -> str | None:
        """The task that the recorded solution belongs to. Without one, the task that a recorded pass has solved."""
        if episode.recorded.actions:
            writes = self._writes(episode.recorded.actions)
        elif episode.recorded.passed:
            worked = (episode.calls[m.call] for m in episode.messages if m.call is not None and not m.error)
            writes = self._writes(Action(name=call.tool, arguments=call.args) for call in worked)
        else:
            return None
        return self._task_by_writes.get(writes) if writes and writes != self._writes(task.actions) else None

    @cached_property
    def _task_by_writes(self) -> dict[_Calls, str]:
        return {self._writes(task.actions): task.id for task in (*self._run.suite().tasks, *self._run.tasks.values())}

    def _writes(self, actions: Iterable[Action]) -> _Calls:
        domain = self._run.suite().domain
        tools = {**domain.tools("agent"), **domain.tools("user")}
        return _calls(action for action in actions if action.name in tools and tools[action.name].mutates)


def disagreements(run: SavedRun, episodes: Iterable[Graded]) -> list[str]:
    """The warnings alone."""
    check = AgreementCheck(run)
    for graded in episodes:
        check.add(graded)
    return list(check.warnings())


def _cause(task: Task, episode: RecordedEpisode) -> str:
    recorded = episode.recorded
    other_actions = recorded.actions is not None and _calls(recorded.actions) != _calls(task.actions)
    if other_actions or (recorded.basis is not None and set(recorded.basis) != set(task.criteria.reward_basis)):
        return "task_changed"
    if recorded.refused_now or recorded.accepted_now:
        return "replay"
    judge_passes = all(judgement.met for judgement in episode.judgements or [])
    return "judge" if task.needs_judge and judge_passes != (recorded.judge_passed is not False) else "rules"


def _calls(actions: Iterable[Action]) -> _Calls:
    return frozenset(dumps([action.name, action.arguments], sort_keys=True) for action in actions)


def _first(examples: Mapping[str, str]) -> str:
    return next(iter(examples.values()))
