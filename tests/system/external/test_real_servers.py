"""Servers that others wrote pass a right agent, and fail a wrong one for the right reason."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support.agents import NPM_FOLDER, NPM_PATH
from tests.support.own_servers import causes, describe, make_database, sql, task, verdicts
from tests.support.services import free_port


def published(program, arguments="", **variables):
    """The command of a server that `.ci/agents` installed, with none of this machine's environment."""
    path = NPM_FOLDER / "servers/node_modules/.bin" / program
    if not path.exists():
        pytest.skip(f"needs {program}: run `.ci/agents DIR`, and name DIR in TAU_MCP_TEST_AGENTS")
    settings = " ".join(
        f"{name}={value}" for name, value in {"PATH": NPM_PATH, "HOME": Path.cwd(), **variables}.items()
    )
    return f"env -i {settings} {path} {arguments}"


def execute(text):
    return sql(text, "execute_sql")


def test_sqlite_over_http():
    make_database()
    command = published("dbhub", "--transport http --host 127.0.0.1 --port {port} --dsn sqlite://{state}")
    book = "INSERT INTO bookings (room_id, who) VALUES ({}, 'Ann')"
    describe(task(execute(book.format(101))), command=command, url="http://127.0.0.1:{port}/mcp")
    by_name = execute(book.format("(SELECT id FROM rooms WHERE name = 'Oak')"))
    right, wrong = verdicts([by_name], [execute("SELECT * FROM rooms"), execute(book.format(102))])
    assert (right.reward, wrong.cause, wrong.first_wrong_call) == (1, "wrong_argument", 1)
    assert [(each.path, each.before, each.after) for each in wrong.differences] == [("/bookings/1/room_id", 101, 102)]


def test_memory():
    def person(name):
        return {"name": name, "entityType": "person", "observations": []}

    def relate(to):
        return "create_relations", {"relations": [{"from": "Bo", "to": to, "relationType": "works with"}]}

    Path("graph.jsonl").write_text("\n".join(json.dumps({"type": "entity", **person(name)}) for name in ("Ann", "Cy")))
    add = "create_entities", {"entities": [person("Bo")]}
    describe(
        task(add, relate("Ann")),
        command=published("mcp-server-memory", MEMORY_FILE_PATH="{state}"),
        state="graph.jsonl",
    )
    forget = "delete_entities", {"entityNames": ["Cy"]}
    found = verdicts([relate("Ann"), add], [add, relate("Cy")], [add, relate("Ann"), forget])
    assert causes(found) == [None, "wrong_argument", "extra_write"]
    assert 'relations/0/to: expected "Ann", found "Cy"' in found[1].explanation
    assert (found[2].first_wrong_call, found[2].differences[0].path) == (2, "/records/Cy")


def test_filesystem():
    def move(name):
        return "move_file", {"source": f"inbox/{name}", "destination": f"done/{name}"}

    Path("home/inbox").mkdir(parents=True)
    for name in ("bill.txt", "poem.txt"):
        Path("home/inbox", name).write_text(f"A {name}")
    folder = "create_directory", {"path": "{state}/done"}
    describe(task(folder, move("bill.txt")), command=published("mcp-server-filesystem", "{state}"), state="home")
    by_full_path = [("list_allowed_directories", {}), lambda told: (folder[0], {"path": f"{told.split()[-1]}/done"})]
    found = verdicts([*by_full_path, move("bill.txt")], [folder, move("poem.txt")], [folder])
    assert causes(found) == [None, "wrong_argument", "missing_write"]
    assert 'source: expected "inbox/bill.txt", found "inbox/poem.txt"' in found[1].explanation
    assert sorted(path.name for path in Path("home").rglob("*")) == ["bill.txt", "inbox", "poem.txt"]


@pytest.fixture
def postgres():
    """The address of a new cluster. PostgreSQL will not run as root."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    if not programs:
        pytest.skip("needs Debian's postgresql")
    account, port = {"user": "nobody"} if os.getuid() == 0 else {}, free_port()
    with TemporaryDirectory(dir="/tmp") as folder:
        if account:
            shutil.chown(folder, **account)

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", f"{folder}/data", *arguments], check=True, cwd="/", **account)

        run("initdb", "--auth=trust", "--username=tester", "--no-sync", "--no-locale")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -F")
        try:
            yield f"postgres://tester:none@127.0.0.1:{port}/postgres?sslmode=disable"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def test_postgresql_through_reset_and_snapshot(postgres):
    Path("seed.sql").write_text("""
        DROP TABLE IF EXISTS lines, orders, customers;
        CREATE TABLE customers (id int PRIMARY KEY, name text, joined timestamptz DEFAULT now());
        CREATE TABLE orders (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), customer_id int, at time DEFAULT now());
        CREATE TABLE lines (id serial PRIMARY KEY, order_id uuid REFERENCES orders, item text);
        INSERT INTO customers VALUES (1, 'Ann'), (2, 'Bo');""")
    tables = ", ".join(f"'{name}', (SELECT json_agg(t) FROM {name} t)" for name in ("customers", "orders", "lines"))
    Path("snapshot.sql").write_text(f"SELECT json_build_object({tables})")

    def order(customer, *items):
        add = (execute(f"INSERT INTO lines (order_id, item) SELECT id, '{item}' FROM orders") for item in items)
        return [execute(f"INSERT INTO orders (customer_id) VALUES ({customer})"), *add]

    psql = f"psql '{postgres}' -XAtq -v ON_ERROR_STOP=1 -f"
    commands = {"reset": f"{psql} seed.sql", "snapshot": f"{psql} snapshot.sql", "play_actions": True}
    describe(task(*order(1, "pen", "ink")), command=published("dbhub", f"--dsn '{postgres}'"), state=None, **commands)
    right, wrong = verdicts(order(1, "ink", "pen"), order(2, "pen", "ink"))
    assert (right.reward, wrong.cause, wrong.first_wrong_call) == (1, "wrong_argument", 0)
    assert [(each.path, each.before, each.after) for each in wrong.differences] == [("/orders/$new1/customer_id", 1, 2)]
