"""`--server FILE.toml` from start to end, on a small server of the tests' own."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import anyio
import mcp
import pytest

from evaluator import Environment, InputError, TauBench
from evaluator.storage.folder import RunFolder
from tests.support import desk
from tests.support.agents import python_command, user_saying
from tests.support.cli import evaluator
from tests.support.data import ROOT
from tests.support.own_servers import DESK, causes, describe, make_database, run_agents, sql, task, verdicts
from tests.support.services import free_port

CLOSE = sql("UPDATE rooms SET open = 0 WHERE id = 101")
CLOSED = {"rooms": {"101": {"open": 0}}}
SELF_CHECK = ("run", "--server", "own.toml", "--agent", "reference", "--out", "run")


@pytest.fixture(autouse=True)
def seed():
    make_database()
    before = Path("seed.db").read_bytes()
    yield
    assert Path("seed.db").read_bytes() == before


def episodes():
    return list(RunFolder(Path("run")).episodes())


def test_a_run_is_graded_shown_and_exported_without_the_server():
    describe(task(CLOSE))
    other_words = sql("update rooms set open = false where name = 'Oak'")
    found = verdicts([sql("SELECT * FROM rooms"), other_words], [sql("UPDATE rooms SET open = 0")])
    assert causes(found) == [None, "extra_write"] and found[0].conduct == []
    assert "/rooms/102/open" in found[1].explanation
    assert evaluator(*SELF_CHECK[:5], "--from", "run:t.0", "--at-turn", 2).refused("--from needs a domain")
    for name in ("own.toml", "tasks.json"):
        Path(name).unlink()
    commands = [
        ["grade", "run", "--json"],
        ["show", "run", "t.1"],
        ["report", "run"],
        ["export", "run", "--format", "chat"],
    ]
    code = f"import sys; from evaluator.cli import main; print([main(c) for c in {commands}], 'mcp' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert printed.stdout.endswith("[0, 0, 0, 0] False\n"), printed.stderr
    assert "/rooms/102/open" in printed.stdout


def test_serve_passes_everything_through_and_its_log_is_graded():
    describe(task(CLOSE))
    words = ["-m", "evaluator", "serve", "--server", "own.toml", "--task", "t", "--out", "log"]

    def as_sent(model):
        return model.model_dump(mode="json", by_alias=True, exclude_unset=True)

    async def use():
        server = mcp.StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
        async with mcp.Client(server, mode="legacy") as client:
            assert client.instructions == "Be kind."
            assert [as_sent(tool) for tool in (await client.list_tools()).tools] == desk.TOOLS
            assert desk.SHOWN.items() <= as_sent(await client.call_tool("show")).items()
            assert (await client.call_tool(*sql("nonsense"))).is_error
            with pytest.raises(mcp.MCPError) as refusal:
                await client.call_tool("refuse")
            assert as_sent(refusal.value.error) == desk.call("refuse", {})["error"]
            await client.call_tool(*CLOSE)

    anyio.run(use)
    assert evaluator("grade", "log", "--fail-under", 1).status == 0


def test_our_own_agent_reads_refusals_and_other_content_as_text():
    describe(task(target_db_state={}, allowed_tools=["show", "refuse"]))
    assert causes(verdicts([("refuse", {}), ("show", {}), CLOSE])) == [None]
    results = [message.content for message in episodes()[0][0].messages if message.role == "tool"]
    assert results == [
        "Error: Not today",
        "A plan\n[image: image/png]\n[audio: audio/wav]\nA note\n[resource_link: desk://plan]",
        "Error: Tool 'sql' not found.",
    ]


def test_a_server_that_dies_or_hangs_makes_an_error_and_leaves_no_process():
    describe(task(target_db_state=CLOSED), timeout=4)
    run_agents([CLOSE], [("die", {})], [("hang", {})])
    (_, passed), (_, died), (_, hung) = episodes()
    assert (passed.reward, died.reward, hung.reward) == (1, None, None)
    assert "exited with status 1" in died.error and "the desk is on fire" in died.error
    assert "no answer in 4 seconds" in hung.error
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("hung.pid").read_text()), 0)


@pytest.mark.parametrize("url", [None, "http://127.0.0.1:{port}/mcp"])
def test_a_server_that_will_not_start_stops_the_run_with_its_last_output(url):
    describe(task(CLOSE), command=f"echo no licence for {{state}} {'{port}' if url else ''} >&2; exit 3", url=url)
    finished = evaluator(*SELF_CHECK)
    assert finished.status == 2 and "did not start: it exited with status 3" in finished.err
    assert "no licence" in finished.err and not Path("run").exists()


def test_a_resume_keeps_the_targets_though_each_reset_stamps_the_state_anew():
    stamp = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript('UPDATE rooms SET seen_at = datetime()')"
    describe(task(CLOSE), reset=f'{sys.executable} -S -c "{stamp}" {{state}}')
    assert evaluator(*SELF_CHECK, "--fail-under", 1).status == 0
    assert evaluator(*SELF_CHECK, "--fail-under", 1, "--resume", "--num-trials", 2).status == 0
    assert [[change.path for change in episode.calls[0].changes] for episode, _ in episodes()] == [
        ["/rooms/101/open"]
    ] * 2


def test_actions_are_not_played_on_shared_state_unasked():
    Path("tables.json").write_text("{}")
    describe(task(CLOSE), command=f"{DESK} seed.db", state=None, reset="true", snapshot="cat tables.json")
    assert evaluator(*SELF_CHECK).refused("state is shared", "play_actions = true")


def test_the_runs_of_a_batch_take_turns_at_a_server_that_is_already_running():
    port = free_port()
    shell = f'{sys.executable} -S -c "import json, sqlite3, sys; d = sqlite3.connect(sys.argv[1]); {{}}" live.db'
    rows = "[{'person': person} for person, in d.execute('SELECT person FROM bookings')]"
    commands = {"reset": shell.format("d.executescript('DELETE FROM bookings')")}
    commands["snapshot"] = shell.format(f"print(json.dumps({{'bookings': {rows}}}))")
    booking = "book_room", {"room": "Elm", "day": "Friday", "person": "Ann"}
    describe(task(booking), command=None, state=None, url=f"http://127.0.0.1:{port}/mcp", play_actions=True, **commands)
    serve = "from rooms import *; sqlite3.connect('live.db').executescript(SEED); "
    serve += f"server.run('streamable-http', port={port})"
    variables = os.environ | {"ROOMS_DB": "live.db", "PYTHONPATH": str(ROOT / "examples/rooms")}
    with subprocess.Popen([sys.executable, "-B", "-c", serve], env=variables, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not is_listening(port):
                time.sleep(0.1)
            finished = evaluator(*SELF_CHECK[:3], "--agent", "reference", "noop", "--num-trials", 2, "--out", "batch")
        finally:
            server.kill()
    rewards = [[each.reward for _, each in RunFolder(run.parent).episodes()] for run in Path("batch").rglob("run.json")]
    assert sorted(rewards) == [[0, 0], [1, 1]], finished.err
    assert "did not start" in evaluator(*SELF_CHECK).err


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_killed_run_leaves_no_server_and_no_copy():
    describe(task(("hang", {}), target_db_state={}))
    Path("temporary").mkdir()
    variables = os.environ | {"TMPDIR": str(Path("temporary").absolute())}
    with subprocess.Popen([sys.executable, "-m", "evaluator", *SELF_CHECK], env=variables) as run:
        while run.poll() is None and not (Path("hung.pid").exists() and Path("hung.pid").read_text()):
            time.sleep(0.1)
        assert list(Path("temporary").glob("tau-state-*"))
        run.kill()
    deadline = time.monotonic() + 30
    while list(Path("temporary").glob("tau-state-*")):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("hung.pid").read_text()), 0)


def test_audit_finds_vacuous_tasks_and_failing_or_needless_writes():
    look = task(sql("SELECT 1"), task_id="look")
    twice = task(sql("UPDATE rooms SET open = 2 WHERE id = 101"), CLOSE, task_id="twice")
    describe(
        task(sql("INSERT INTO tickets (about) VALUES ('lamp')")), look, twice, task(sql("oops"), CLOSE, task_id="oops")
    )
    findings = evaluator("audit", "--server", "own.toml", "--json").json["findings"]
    found = {(finding["task_id"], finding["kind"]) for finding in findings}
    assert found == {("look", "vacuous"), ("twice", "needless_write"), ("oops", "failing_write")}


@pytest.mark.parametrize("names_a_random_id", [False, True])
def test_a_good_conversation_becomes_a_task(names_a_random_id):
    def follow_up(result):
        parent = json.loads(result)[0][0] if names_a_random_id else "none"
        return sql(f"INSERT INTO tickets (about, parent_id) VALUES ('bulb at ' || datetime(), '{parent}')")

    good = [sql("SELECT 1"), sql("INSERT INTO tickets (about) VALUES ('lamp') RETURNING id"), follow_up]
    describe(task(target_db_state={}))
    assert causes(verdicts(good)) == ["extra_write"]
    assert evaluator("tasks", "export", "--from", "run:t.0", "--out", "new.json").status == 0
    Path("run").rename("first")
    describe(*json.loads(Path("new.json").read_text()))
    assert causes(verdicts(good, good[:2])) == [None, "missing_write"]


def test_listing_and_estimating_work_and_what_needs_a_world_is_refused():
    describe(task(CLOSE))
    assert evaluator("tasks", "--server", "own.toml", "--json").json["count"] == 1
    assert evaluator(*SELF_CHECK, "--dry-run", "--json").json["planned"] == 1
    assert evaluator(*SELF_CHECK, "--ray", "local").refused("--ray needs a domain")
    with pytest.raises(InputError, match="training needs a domain"):
        Environment(TauBench("own.toml"))
    describe(task(CLOSE, initial_db_state=CLOSED))
    assert evaluator(*SELF_CHECK).refused("task 't'", "no starting state of its own")


@pytest.mark.parametrize("sandboxed", [True, False])
def test_an_agents_process_finds_no_target_in_the_run_folder(sandboxed):
    describe(task(sql("UPDATE rooms SET name = 'Walnut' WHERE id = 101")))
    files = [str(Path(name).absolute()) for name in ["run/suite.json", *(["tasks.json"] if sandboxed else [])]]
    peek = python_command(
        "import os, sys; print('Saw', [os.path.isfile(p) and 'Wal' + 'nut' in open(p).read() for p in sys.argv[1:]])",
        *files,
    )
    with user_saying("Hello.") as user:
        evaluator(
            "run",
            "--server",
            "own.toml",
            "--agent",
            f"cmd:{peek}",
            "--out",
            "run",
            *user,
            *([] if sandboxed else ["--no-sandbox"]),
        )
    if sandboxed and not RunFolder(Path("run")).header().sandboxed:
        pytest.skip("needs bubblewrap")
    assert f"Saw {[False] * len(files)}" in episodes()[0][0].agent_output
    assert "Walnut" in Path("run/suite.json").read_text()
