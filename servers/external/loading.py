"""From a TOML file to a Suite. The server is started once, to learn its tools and its starting state."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import anyio
import mcp

from servers.core.conventions import Conventions
from servers.core.domain import Domain
from servers.core.errors import InputError, located, ungrouped
from servers.core.external import ExternalTool
from servers.core.io.files import gc_paused, read_text
from servers.core.state.diff import pointer, same
from servers.core.state.store import Database, Store
from servers.core.suite import Suite
from servers.core.suites.loading import task_file
from servers.core.suites.source import SuiteSpec
from servers.core.suites.taskfile.reading import file_suite
from servers.core.task import Task
from servers.external.config import ServerFile
from servers.external.server import CLOCK_TICK, OwnServer
from servers.external.session import Seed, started
from servers.external.state.sqlite import SqliteReader

_NAME = "own"
"""Of the suite whose tasks the TOML file names."""
_VARIES = "(differs at each start)"
_MOST_PAGES = 1000
_UNTOUCHED = (
    "the server's store is shared, so it was not reset and the server was not started; "
    "the tasks are not checked against it, and an estimate leaves out its tools"
)


class _Look(NamedTuple):
    tools: list[dict[str, Any]]
    instructions: str | None
    data: Database


def own_suite(
    source: SuiteSpec, may_reset: bool = True, without_keys: Callable[[Any], Any] = lambda value: value
) -> Suite:
    """Without `may_reset`, a server on a shared store is not started, and its tasks are not checked against it."""
    for flag in ("data", "variant", "settings", "solo"):
        if getattr(source, flag):
            raise InputError(f"{source.server} takes no --{flag.replace('settings', 'variant-args')}")
    file = ServerFile.read(Path(source.server).expanduser())
    policy = read_text(file.beside(file.policy)) if file.policy else None
    with gc_paused():
        seed = Seed.read(file)
    untouched = file.is_shared and not may_reset
    with ThreadPoolExecutor(1) as thread:  # the caller may be inside an event loop of its own
        look = _Look([], None, {}) if untouched else thread.submit(anyio.run, _inspect, seed).result()
    conventions = Conventions(
        bookkeeping=file.ignore,
        unordered=file.unordered,
        generated_values=True,
        references=seed.reader.references if isinstance(seed.reader, SqliteReader) else {},
    )
    tools = [ExternalTool.of(listing) for listing in look.tools]
    domain = Domain(
        file.path.stem,
        dict.fromkeys(look.data, dict),
        tools,
        conventions=conventions,
        suites={_NAME: lambda domain, options: own_suite(source, may_reset, without_keys)},
    )
    named = task_file(source.suite, domain)
    if source.suite not in (None, _NAME) and not named:
        raise InputError(f"--suite {source.suite}: there is no such task file")
    tasks = named or (file.beside(file.tasks) if file.tasks else None)
    private = [file.path, tasks, file.beside(file.state) if file.state else None]
    server = OwnServer(
        seed=seed,
        without_keys=without_keys,
        most_at_once=1 if file.is_shared else None,
        private_paths=[path.resolve() for path in private if path and not Path.cwd().is_relative_to(path.resolve())],
        task_file=tasks.absolute() if tasks else None,
        untouched=untouched,
    )
    shape = json.dumps([sorted(tool.name for tool in tools), file.ignore, file.unordered])
    version = sha256(shape.encode()).hexdigest()[:8]
    suite = Suite(domain, look.data, policy or look.instructions or "", [], _NAME, version, external=server)
    if untouched:
        suite = replace(suite, warnings=(_UNTOUCHED,))
    if not tasks:
        return suite
    suite = file_suite(suite, tasks)
    for task in suite.tasks:
        with located(f"{tasks}: task {task.id!r}"):
            _check(task)
    return suite if named else replace(suite, name=_NAME, version=version)


def _check(task: Task) -> None:
    start = task.initial_state
    if task.start_state or (start and (start.initialization_data or start.initialization_actions)):
        raise InputError("every task starts from the server's own state, so it can have no starting state of its own")
    if any(message.tool_calls for message in task.history):
        raise InputError("message_history: on your own server it can hold no tool calls")
    if task.criteria.env_assertions:
        raise InputError("env_assertions need a domain's functions; give target_db_state or actions")


async def _inspect(seed: Seed) -> _Look:
    """Where a command or the server's own start shapes the state, a second start shows what differs each time."""
    with ungrouped():
        first = await _look(seed)
        if first.data is seed.tables:
            return first
        await anyio.sleep(CLOCK_TICK)
        return first._replace(data=_constant(first.data, (await _look(seed)).data, seed.file))


async def _look(seed: Seed) -> _Look:
    async with started(seed) as session:
        try:
            tools = await _every_tool(session.client)
        except (mcp.MCPError, ValueError) as error:
            problem = await session.launch.failure(error)
            raise InputError(f"{seed.file.path}: the server did not list its tools: {problem}") from None
        state = session.state
        names = sorted({*seed.tables, *state.opened})
        untouched = names == sorted(seed.tables) and not state.snapshot(Store(seed.tables))
        data = seed.tables if untouched else {name: dict(state.overlay(name).scan()) for name in names}
        return _Look(tools, session.client.instructions, data)


async def _every_tool(client: mcp.Client) -> list[dict[str, Any]]:
    tools, cursor = [], None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += [tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in page.tools]
        if not (cursor := page.next_cursor):
            return tools
    raise ValueError(f"the list has more than {_MOST_PAGES:,} pages")


def _constant(first: Database, second: Database, file: ServerFile) -> Database:
    """The state in a form that is the same at every start, so that a run can be resumed."""
    data = {}
    for table, records in first.items():
        others = second.get(table, {})
        if pointer(table) in file.ignore:
            records = {}
        elif records.keys() != others.keys():
            raise InputError(
                f"{file.path}: the table {table!r} starts with other records each time; "
                f'give them fixed ids, or add "{pointer(table)}" to `ignore`'
            )
        data[table] = {
            key: {name: value if same(value, others[key].get(name)) else _VARIES for name, value in record.items()}
            for key, record in sorted(records.items())
        }
    return data
