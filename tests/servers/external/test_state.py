"""Reading a server's state as tables."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from servers.core.errors import InputError
from servers.core.state.store import Store
from servers.external.state.files import copy_state, reader_for
from servers.external.state.sqlite import SqliteReader
from servers.external.state.tables import MAX_STATE_BYTES, as_tables
from tests.support.own_servers import make_database


def read(name, ignore=()):
    return reader_for(Path(name).absolute(), ignore).changes(Path(name).absolute(), Store({}))


@pytest.mark.parametrize("pragma", ["journal_mode = wal", "auto_vacuum = full", "page_size = 512", "page_size = 65536"])
def test_reading_only_the_changed_pages_gives_what_reading_everything_gives(pragma):
    path, rng, tables = Path("a.db").absolute(), Random(pragma), ["counted", "named", "keyless", "clustered"]
    known, reader = Store({}), SqliteReader()
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(f"""PRAGMA {pragma}; PRAGMA synchronous = off; PRAGMA secure_delete = off;
            CREATE TABLE counted (k INTEGER PRIMARY KEY, v); CREATE TABLE named (k TEXT PRIMARY KEY, v);
            CREATE TABLE keyless (k, v); CREATE TABLE clustered (k PRIMARY KEY, v) WITHOUT ROWID;
            CREATE INDEX by_value ON counted (v)""")
        for step in range(150):
            table, k, size = rng.choice(tables), rng.randrange(-60, 60), rng.choice([1, 1, 30, 200, 5000])
            keys, scale = list(range(k, k + 8)), rng.choice([1, 1, 2**56])
            statements = [
                *[f"REPLACE INTO {table} SELECT value * {scale}, '{'x' * size}' FROM json_each('{keys}')"] * 4,
                *[f"UPDATE {table} SET v = substr(v, 1, length(v) - 1) || {step % 10} WHERE k = {k}"] * 3,
                f"UPDATE OR REPLACE {table} SET k = {k + 1} WHERE k = {k}",
                f"DELETE FROM {table} WHERE k BETWEEN {k} AND {k + rng.choice([0, 40])}",
                rng.choice([f"DELETE FROM {table}", "VACUUM", f"CREATE TABLE t{step} (a)"]),
            ]  # fmt: skip
            database.execute(rng.choice(statements))
            reader = reader.fork()
            known.restore(reader.changes(path, known))
            for name, rows in SqliteReader().tables(path).items():
                assert dict(known.overlay(name).scan()) == rows, step


def test_a_copy_has_what_is_still_in_the_write_ahead_log():
    with closing(sqlite3.connect("a.db", isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = wal; CREATE TABLE _links (a, b, c, PRIMARY KEY (a, b))")
        database.execute("INSERT INTO _links VALUES (1, 2, x'ff')")
        copy_state(Path("a.db"), Path("b.db"))
    assert read("b.db")["table:_links"] == {"(1, 2)": {"a": 1, "b": 2, "c": "ff"}}


def test_json_becomes_tables():
    state = {"rooms": [{"room_id": 7}], "users": {"ann": {"age": 3}}, "next": 8, "tags": ["a"], "none": None}
    assert as_tables(state, "state") == {
        "rooms": {"7": {"room_id": 7}},
        "users": {"ann": {"age": 3}},
        "values": {"next": {"value": 8}, "tags": {"value": ["a"]}},
        "none": {},
    }
    assert len(as_tables([{"a": 1}, {"a": 1}, {"name": "x"}, {"name": "x", "b": 2}], "state")["records"]) == 4


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_lines_are_read_under_either_name(name):
    Path(name).write_text('{"id": 1}\r\n\r\n{"id": 2}')
    assert list(read(name)["records"]) == ["1", "2"]


def test_a_folder_shows_its_files_and_the_tables_of_its_databases():
    Path("home/logs").mkdir(parents=True)
    for name, data in {"a.txt": b"hi\n", "b.json": json.dumps({"x": 1}).encode(), "c": b"\xff", "logs/1": b""}.items():
        Path("home", name).write_bytes(data)
    make_database(path="home/app.db")
    tables = read("home", ["/files/logs"])
    assert [next(iter(record)) for record in tables["files"].values()] == ["text", "json", "sha256"]
    assert tables["app.db:rooms"]["101"]["name"] == "Oak"


def test_no_link_in_a_copy_leads_back_to_the_original():
    Path("home").mkdir()
    Path("home/a").write_text("old")
    Path("home/link").symlink_to(Path("home/a").absolute())
    copy_state(Path("home"), Path("copy"))
    Path("copy/link").write_text("new")
    assert Path("home/a").read_text() == "old"


def test_a_state_past_the_limit_is_refused_before_it_is_copied():
    with Path("big.db").open("wb") as file:
        file.truncate(MAX_STATE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 256 MiB"):
        copy_state(Path("big.db"), Path("copy.db"))
