"""State that is kept in files: copying it for an episode, and reading what has changed in the copy."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from typing import Protocol

from servers.core.errors import InputError, os_errors
from servers.core.io.files import parse_json, read_text
from servers.core.state.diff import deeper_than
from servers.core.state.store import Record, Snapshot, Store
from servers.external.state.sqlite import SIDE_FILES, SqliteReader, is_sqlite
from servers.external.state.tables import MAX_DEPTH, MAX_STATE_BYTES, RECORDS, Tables, as_tables, changes_to, check_size

FILES = "files"
_LONGEST_TEXT = 1 << 20
_JSON_LINES = (".jsonl", ".ndjson")


class Reader(Protocol):
    def changes(self, path: Path, known: Store) -> Snapshot:
        """Every record that differs from `known`, which has all that was read before, and perhaps some others."""

    def fork(self) -> "Reader":
        """A reader that goes on from the same point, for another copy."""


def reader_for(path: Path, ignore: Sequence[str]) -> Reader:
    with os_errors(path, "read"):
        if path.is_dir():
            return FolderReader(ignore)
        if is_sqlite(path):
            return SqliteReader()
    if path.suffix.lower() not in (".json", *_JSON_LINES):
        raise InputError(f"{path} is not a SQLite file, a .json or .jsonl file, or a folder; add a `snapshot` command")
    return JsonReader()


def copy_state(original: Path, copy: Path) -> None:
    """What a link points to is copied too, so that nothing in the copy leads back to the original."""
    with os_errors(original, "copied"):
        if not original.is_dir():
            check_size(original.stat().st_size, original)
            shutil.copyfile(original, copy)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{original}-wal", f"{copy}-wal")  # SQLite's latest changes may be only there
            return
        size = 0

        def copy_file(source: str, destination: str) -> None:
            nonlocal size
            check_size(size := size + Path(source).stat().st_size, original)
            shutil.copy(source, destination)

        shutil.copytree(original, copy, copy_function=copy_file, ignore_dangling_symlinks=True)


@dataclass
class JsonReader:
    _text: str | None = None

    def fork(self) -> "JsonReader":
        return replace(self)

    def changes(self, path: Path, known: Store) -> Snapshot:
        before, self._text = self._text, read_text(path, MAX_STATE_BYTES) if path.exists() else ""
        if self._text == before:
            return {}
        lines = [line for line in self._text.split("\n") if line.strip()]
        if path.suffix.lower() in _JSON_LINES or _is_object_a_line(lines):
            value: object = {RECORDS: [parse_json(line, f"{path.name}, entry {n}") for n, line in enumerate(lines, 1)]}
        else:
            value = parse_json(self._text, path.name) if lines else []
        return changes_to(known, as_tables(value, path.name))


@dataclass
class FolderReader:
    """Each file and folder is a record of the table `files`, under its path. A SQLite file adds its own tables."""

    ignore: Sequence[str]

    def fork(self) -> "FolderReader":
        return self

    def changes(self, path: Path, known: Store) -> Snapshot:
        tables: Tables = {FILES: {}}
        size = 0
        with os_errors(path.name, "read"):
            for entry in self._entries(path, path):
                name = entry.relative_to(path).as_posix()
                check_size(size := size + entry.lstat().st_size, path.name)
                if entry.is_file() and not entry.is_symlink() and is_sqlite(entry):
                    tables |= {f"{name}:{table}": rows for table, rows in SqliteReader().tables(entry).items()}
                elif not (name.endswith(SIDE_FILES) and entry.with_name(entry.name.rpartition("-")[0]).is_file()):
                    tables[FILES][name] = _record(entry)
        return changes_to(known, tables)

    def _entries(self, root: Path, folder: Path) -> Iterator[Path]:
        for entry in sorted(folder.iterdir()):
            name = f"/{FILES}/{entry.relative_to(root).as_posix()}"
            if not any(fnmatchcase(name, pattern) for pattern in self.ignore) and (
                entry.exists() or entry.is_symlink()
            ):
                yield entry
                if entry.is_dir() and not entry.is_symlink():
                    yield from self._entries(root, entry)


def _is_object_a_line(lines: list[str]) -> bool:
    """Some servers keep JSON Lines in a file whose name ends in `.json`."""
    return len(lines) > 1 and all(line.startswith("{") and line.rstrip().endswith("}") for line in lines)


def _record(path: Path) -> Record:
    if path.is_symlink():
        return {"link": str(path.readlink())}
    if not path.is_file():
        return {"folder": path.is_dir()}
    data = path.read_bytes()
    if len(data) <= _LONGEST_TEXT:
        with suppress(ValueError, RecursionError):
            if path.suffix == ".json" and not deeper_than(value := json.loads(data), MAX_DEPTH):
                return {"json": value}
        with suppress(UnicodeDecodeError):
            return {"text": data.decode().rstrip("\n")}
    return {"sha256": sha256(data).hexdigest()}
