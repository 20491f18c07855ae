"""Finding the targets of tasks whose tools run in another process, before any episode is played."""

from collections.abc import Iterator
from contextlib import contextmanager

from evaluator.run.plan import RunPlan
from evaluator.run.selection import refused_writes
from servers.core.external import GradingServer
from servers.core.suites.saved import SUITE_FILE, SavedSuite, save_suite


async def solve_tasks(plan: RunPlan) -> None:
    """A resumed run keeps the targets that its earlier episodes were graded against."""
    suite = plan.player.suite
    if not (server := suite.external) or isinstance(server, GradingServer):
        return
    if plan.resuming and (plan.folder.path / SUITE_FILE).is_file():
        plan.check_resumable()
        server.solved.update(SavedSuite.read(plan.folder.path).solved)
    await server.solve(suite, [task for task in plan.tasks if task.id not in server.solved])
    plan.header.warnings += [text for text in refused_writes(suite, plan.tasks) if text not in plan.header.warnings]


@contextmanager
def keeping_suite(plan: RunPlan) -> Iterator[None]:
    """Save the suite in the run's folder. Where the agent could read that, the targets are added only at the end."""
    save_suite(plan.player.suite, plan.folder.path, with_targets=not plan.exposure)
    try:
        yield
    finally:
        if plan.exposure and plan.folder.holds_run:
            save_suite(plan.player.suite, plan.folder.path)
