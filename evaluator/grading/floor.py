"""What an agent that only apologises would score: the least that a score must beat to mean anything."""

from collections.abc import Iterable

from pydantic import BaseModel

from evaluator.grading import Verdict, grade
from servers.core.episode import Episode
from servers.core.external import GradingServer
from servers.core.message import Message
from servers.core.prompts import APOLOGY
from servers.core.suite import Suite
from servers.core.task import Task


class Floor(BaseModel):
    reward: float
    strict: float
    unjudged: int
    """Tasks that count as passed here, though a judge would have a say in them."""


def do_nothing_verdict(suite: Suite, task: Task) -> Verdict:
    said = [*task.history, Message(role="assistant", content=APOLOGY)]
    return grade(suite, task, Episode(id=task.id, task_id=task.id, ending="user_stop", messages=said))


def do_nothing_floor(suite: Suite, tasks: Iterable[Task]) -> Floor | None:
    """None where no task can be graded, or where a server grades, since that costs about as much as an episode."""
    if isinstance(suite.external, GradingServer):
        return None
    count = reward = strict = unjudged = 0
    for task in tasks:
        verdict = do_nothing_verdict(suite, task)
        count += not verdict.error
        reward += verdict.reward or 0
        strict += verdict.strict or 0
        unjudged += bool(verdict.reward and verdict.unjudged)
    return Floor(reward=reward / count, strict=strict / count, unjudged=unjudged) if count else None
