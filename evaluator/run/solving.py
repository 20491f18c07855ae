"""Finding the targets of tasks whose tools run in another process, before any episode is played."""

from collections.abc import Iterator
from contextlib import contextmanager

from evaluator.run.plan import RunPlan
from evaluator.run.selection import refused_writes
from evaluator.storage.sealing import seal_targets, unsealed_suite
from servers.core.external import GradingServer
from servers.core.suites.saved import SUITE_FILE, save_suite


async def solve_tasks(plan: RunPlan) -> None:
    """A resumed run keeps the targets that its earlier episodes were graded against."""
    suite = plan.player.suite
    if not (server := suite.external) or isinstance(server, GradingServer):
        return
    if plan.resuming and (plan.folder.path / SUITE_FILE).is_file():
        plan.check_resumable()
        server.solved.update(unsealed_suite(plan.folder.path, plan.tasks_by_id).solved)
    await server.solve(suite, [task for task in plan.tasks if task.id not in server.solved])
    plan.header.warnings += [text for text in refused_writes(suite, plan.tasks) if text not in plan.header.warnings]


@contextmanager
def keeping_suite(plan: RunPlan, exposed: bool) -> Iterator[None]:
    """Save the suite in the run's folder. Where an agent could read that, the targets are sealed until the end."""
    server = plan.player.suite.external
    sealed = seal_targets(plan.tasks_by_id, server.solved) if server and exposed else None
    save_suite(plan.player.suite, plan.folder.path, sealed)
    try:
        yield
    finally:
        if sealed and plan.folder.holds_run:
            save_suite(plan.player.suite, plan.folder.path)
