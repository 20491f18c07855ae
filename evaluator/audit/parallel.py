"""Audits many tasks on several cores. The workers are forked, so that they share the suite that is already loaded."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from threading import Thread

import anyio.to_thread

from evaluator.audit import Finding, audit
from servers.core.external import ExternalServer
from servers.core.suite import Suite
from servers.core.task import Task

MOST_JOBS_BY_DEFAULT = 8
_BATCH = 25
_work: tuple[Suite, Sequence[Task]]


def audit_all(suite: Suite, tasks: Sequence[Task], jobs: int | None = None) -> list[Finding]:
    """In the order of the tasks. A worker's death raises `BrokenExecutor`. Forking is safe only on Linux."""
    if suite.external:
        return anyio.run(_audit_external, suite, suite.external, tasks)
    if sys.platform == "linux":
        starts = range(0, len(tasks), _BATCH)
        jobs = min(jobs or min(len(os.sched_getaffinity(0)), MOST_JOBS_BY_DEFAULT), len(starts))
        if jobs > 1:
            watched, lifeline = Pipe(duplex=False)
            pool = ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, (suite, tasks, watched, lifeline))
            with watched, pool, lifeline:
                batches = [pool.submit(_audit_batch, start) for start in starts]
                return [finding for batch in batches for finding in batch.result()]
    return _findings(suite, tasks)


async def _audit_external(suite: Suite, server: ExternalServer, tasks: Sequence[Task]) -> list[Finding]:
    await server.solve(suite, tasks)
    return [finding for task in tasks for finding in await anyio.to_thread.run_sync(audit, suite, task)]


def _findings(suite: Suite, tasks: Sequence[Task]) -> list[Finding]:
    return [finding for task in tasks for finding in audit(suite, task)]


def _start_worker(suite: Suite, tasks: Sequence[Task], watched: Connection, lifeline: Connection) -> None:
    """A worker ends as soon as its parent lets go of the lifeline, by finishing, by Ctrl-C or by being killed."""
    global _work
    _work = suite, tasks
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()  # or each full collection walks the suite, and so copies it
    lifeline.close()
    Thread(target=_exit_when_closed, args=(watched,), daemon=True).start()


def _exit_when_closed(watched: Connection) -> None:
    watched.poll(None)
    os._exit(0)


def _audit_batch(start: int) -> list[Finding]:
    suite, tasks = _work
    return _findings(suite, tasks[start : start + _BATCH])
