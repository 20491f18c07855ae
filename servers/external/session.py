"""A team's own server, running on a fresh copy of its state, and what changes in that state."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio.to_thread
import mcp

from servers.core.errors import InputError, first_cause, located
from servers.core.io.files import parse_json
from servers.core.io.scratch import scratch_folder
from servers.core.state.store import Database, Snapshot, Store
from servers.external.config import ServerFile
from servers.external.launch import Launch
from servers.external.state.files import Reader, copy_state, reader_for
from servers.external.state.tables import as_tables, changes_to


@dataclass(frozen=True)
class Seed:
    """The state before the server has touched it. It is read once, so that an episode reads only what changes."""

    file: ServerFile
    tables: Database
    reader: Reader | None
    """None where the `snapshot` command reads the state."""

    @classmethod
    def read(cls, file: ServerFile) -> "Seed":
        if file.snapshot:
            return cls(file, {}, None)
        with scratch_folder("tau-state-") as scratch:
            assert file.state
            reader = reader_for(file.beside(file.state), file.ignore)
            tables = reader.changes(_copy(file, scratch.path), Store({}))
        return cls(
            file, {name: {k: r for k, r in rows.items() if r is not None} for name, rows in tables.items()}, reader
        )


class Session:
    def __init__(self, seed: Seed, launch: Launch) -> None:
        self.launch = launch
        self.client: mcp.Client
        self.running = AsyncExitStack()
        """Closing it stops the server, and leaves the state to be read."""
        self.state = Store(seed.tables)
        """As it was last read."""
        self._reader = seed.reader and seed.reader.fork()

    async def read_changes(self) -> Snapshot:
        """The records that may have changed since the last reading."""
        if self._reader:
            changes = await anyio.to_thread.run_sync(self._reader.changes, self.launch.state, self.state)
        else:
            printed = await self.launch.run("snapshot", self.launch.file.snapshot or "")
            source = "the output of `snapshot`"
            changes = changes_to(self.state, as_tables(parse_json(printed, source), source))
        self.state.restore(changes)
        return changes


@asynccontextmanager
async def started(seed: Seed) -> AsyncIterator[Session]:
    file = seed.file
    with scratch_folder("tau-state-") as scratch:
        launch = Launch(file, scratch, await anyio.to_thread.run_sync(_copy, file, scratch.path))
        session = Session(seed, launch)
        async with session.running:
            with located(str(file.path)):
                if file.reset:
                    await launch.run("reset", file.reset)
                try:
                    session.client = await session.running.enter_async_context(launch.connected())
                except Exception as error:
                    raise InputError(f"the server did not start: {await launch.failure(first_cause(error))}") from None
                await session.read_changes()
            yield session


def _copy(file: ServerFile, folder: Path) -> Path:
    """Without a `state`, the commands get the empty folder."""
    if not file.state:
        return folder
    original = file.beside(file.state)
    copy_state(original, copy := folder / (original.name if original.is_file() else "state"))
    return copy
