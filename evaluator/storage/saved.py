"""What a run leaves behind, and what every results file is read into."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, PositiveInt

from evaluator.grading import Verdict, grade
from evaluator.grading.floor import Floor
from evaluator.options import RunOptions
from servers.core.episode import Episode
from servers.core.suite import Suite
from servers.core.suites.source import SuiteSpec, SuiteStamp
from servers.core.task import Task
from servers.core.world import World

FORMAT = 1


class Outline(BaseModel):
    """What a tau2-bench results file says about a suite."""

    domain: str
    policy: str
    max_steps: int | None
    max_errors: int | None
    solo: bool

    @classmethod
    def of(cls, suite: Suite) -> "Outline":
        name, rules = suite.upstream_name or suite.domain.name, suite.rules
        return cls(
            domain=name, policy=suite.policy, max_steps=rules.max_steps, max_errors=rules.max_errors, solo=rules.solo
        )


class Header(BaseModel):
    """What was run, on what, and with which settings."""

    format: int = FORMAT
    release: str | None = None
    created: str | None = None
    source: SuiteSpec
    suite: SuiteStamp
    outline: Outline | None = None
    """Saved for a domain that is not ours, so that exporting the run does not need its code."""
    options: RunOptions
    default_agent: bool = False
    """No agent was named, so `reference` played. A gate refuses such a run."""
    files: dict[str, str] | None = None
    """The SHA-256 of each file that the SPECs named when the run began. Older run folders have none."""
    sandboxed: bool | None = None
    """Whether the agent's processes ran in the sandbox. None where we drive the agent, and in older run folders."""
    model_arguments: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """What the model of each role was sent, defaults included and keys hidden. Older run folders have none."""
    planned: PositiveInt
    open_ended: bool = False
    """It holds the rollouts of an `Environment`, which has no plan. When it is opened, `planned` is their number."""
    floor: Floor | None = None
    """Saved with a run, so that showing the run does not need its suite."""
    warnings: list[str] = Field(default_factory=list)


@dataclass
class Graded:
    task: Task | None
    """None for a conversation in a foreign file that lacks its task."""
    episode: Episode
    verdict: Verdict


@dataclass
class SavedRun:
    """A run folder, a served World's log or a foreign results file."""

    path: Path
    header: Header
    tasks: Mapping[str, Task]
    suite: Callable[[], Suite]
    """Loads it on the first call. Showing a run folder does not need it."""
    episodes: Callable[[], Iterator[tuple[Episode, Verdict | None]]]
    """Reads them one at a time, each with the verdict that we saved for it, if any."""
    starts: Mapping[str, World] = field(default_factory=dict)
    """By task id, the starting World that was built to read the latest episode. Grading it needs the same one."""

    @property
    def is_ours(self) -> bool:
        """Whether `evaluator run` wrote it, so that the header tells what was planned, and how."""
        return self.header.release is not None

    def graded(self) -> Iterator[Graded]:
        """Each episode with its saved verdict or, where there is none, a fresh one."""
        for episode, verdict in self.episodes():
            yield Graded(self.tasks.get(episode.task_id), episode, verdict or self.grade(episode))

    def grade(self, episode: Episode) -> Verdict:
        if episode.task_id not in self.tasks:
            broken = episode.problem if episode.ending == "infrastructure_error" else None
            return Verdict(error=broken or f"task {episode.task_id!r} is not in the file")
        return grade(self.suite(), self.tasks[episode.task_id], episode, self.starts.get(episode.task_id))
