"""The driver's side of a run on Ray: it starts the workers, and hands each episode to one that has room."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import cycle, islice
from typing import TYPE_CHECKING

import anyio
import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from client.keys import redact
from client.models.limits import Budget, Limits
from evaluator.grading import Verdict
from evaluator.run.workers.ray.actors import Handle, Meter, Worker, limits_through
from evaluator.run.workers.ray.connection import LOCAL
from evaluator.run.workers.ray.setup import WorkerSetup
from evaluator.storage.saved import Graded
from servers.core.episode import Episode, episode_id
from servers.core.errors import InputError
from servers.core.task import Task

if TYPE_CHECKING:
    from evaluator.run.plan import RunPlan

_RETRIES = 20
"""Ray also counts its tries to reach a node that it does not yet know to be dead."""
_RESERVED = {"num_cpus": 0, "memory": 64 << 20}
"""No CPU, so that the actors of a lost node fit on another. Ray places one that asks for nothing at random."""
_LAST_READING_SECONDS = 5


@dataclass
class RayWorkers:
    """Plays one run's episodes as an `EpisodePlayer` does."""

    free: deque[Handle]
    """A worker stands here once for each further episode that it may hold."""
    setup: Handle
    meter: Handle
    budgets: Sequence[Budget]
    """Of all the runs that share these workers."""

    async def play(self, task: Task, trial: int, seed: int) -> Graded:
        def lost(problem: str) -> Episode:
            name = episode_id(task.id, trial)
            return Episode(id=name, task_id=task.id, trial=trial, ending="infrastructure_error", problem=problem)

        return await self._ask(task, lambda worker: worker.play.remote([self.setup], (task, trial, seed)), lost)

    async def grade(self, task: Task, episode: Episode) -> Graded:
        return await self._ask(task, lambda worker: worker.grade.remote([self.setup], task, episode), lambda _: episode)

    async def _ask(self, task: Task, send: Callable[[Handle], Handle], left: Callable[[str], Episode]) -> Graded:
        """`left` gives what remains of the episode if the worker fails."""
        worker = self.free.popleft()
        working = send(worker)
        try:
            outcome = await working
        except asyncio.CancelledError:
            ray.cancel(working)
            raise
        except RayError as error:
            problem = f"its Ray worker failed: {_gist(error)}"
            outcome = left(problem), Verdict(error=problem)
        finally:
            self.free.append(worker)
        await self.read_meter()
        if isinstance(outcome, InputError):
            raise outcome
        return Graded(task, *outcome)

    async def read_meter(self) -> None:
        with suppress(RayError):
            for budget, spent in zip(self.budgets, await self.meter.spent.remote(), strict=False):
                budget.catch_up(spent)


@asynccontextmanager
async def ray_workers(plans: Sequence["RunPlan"], at_once: int) -> AsyncIterator[list[RayWorkers]]:
    options, budgets = plans[0].options, [plan.limits.budget for plan in plans]
    setups = [WorkerSetup.of(plan.source, plan.player, plan.tasks, home=options.ray == LOCAL) for plan in plans]
    spent = [budget.spent for budget in budgets]
    spent.append(budgets[0].spent_by_all - sum(spent))  # by runs of the batch that have nothing left to play
    with ExitStack() as stack:

        def start(kind: type, node: str, *arguments: object, **settings: int) -> Handle:
            near = NodeAffinitySchedulingStrategy(node, soft=True)
            actor: Handle = ray.remote(kind)
            actor = actor.options(max_concurrency=at_once * 4, scheduling_strategy=near, **_RESERVED, **settings)
            stack.callback(ray.kill, handle := actor.remote(*arguments))
            return handle

        meter = start(Meter, ray.get_runtime_context().get_node_id(), options.max_rpm, spent)
        stored = [_stored(setup, meter, run) for run, setup in enumerate(setups)]
        workers = [
            start(Worker, node, max_restarts=-1, max_task_retries=_RETRIES) for node in _node_of_each_cpu()[:at_once]
        ]
        try:
            await asyncio.gather(*(worker.ready.remote() for worker in workers))
        except RayError as error:
            raise InputError(f"a Ray worker cannot start; is tau-mcp installed on every node? {_gist(error)}") from None
        free = deque(islice(cycle(workers), at_once))
        pools = [RayWorkers(free, setup, meter, budgets) for setup in stored]
        try:
            yield pools
        finally:
            with anyio.move_on_after(_LAST_READING_SECONDS, shield=True):
                await pools[0].read_meter()


def _stored(setup: WorkerSetup, meter: Handle, run: int) -> Handle:
    """The run's `Limits` belong to this process. In a worker's copy of the setup, the meter stands in for them."""
    ray.util.register_serializer(
        Limits,
        serializer=lambda limits: (meter, run, limits.budget.limit),
        deserializer=lambda sent: limits_through(*sent),
    )
    try:
        return ray.put((setup, meter))
    except TypeError as error:
        raise InputError(f"the agent cannot be sent to Ray workers: {_gist(error.__cause__ or error)}") from None
    finally:
        ray.util.deregister_serializer(Limits)


def _node_of_each_cpu() -> list[str]:
    """The first CPU of every node, then the second, and so on."""
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    cpus = {node["NodeID"]: int(node["Resources"].get("CPU", 0)) for node in nodes if node["Alive"]}
    if not any(cpus.values()):
        raise InputError("the Ray cluster has no node with a CPU")
    return [node for nth in range(max(cpus.values())) for node, count in cpus.items() if nth < count]


def _gist(error: BaseException) -> str:
    """Of a traceback, the last line."""
    lines = redact(str(error)).strip().splitlines() or [type(error).__name__]
    return (lines[-1] if any(line.lstrip().startswith("File ") for line in lines) else lines[0])[:400]
