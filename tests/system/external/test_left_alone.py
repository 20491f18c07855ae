"""Commands that play nothing leave an own server alone, and a run's folder gives no target or key away."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import anyio
import mcp
import pytest

from evaluator import Harness, TauBench
from evaluator.server_keys import possible_keys
from evaluator.storage.folder import RunFolder
from servers.core.episode import NO_CALLS
from servers.external.config import ServerFile
from tests.support.agents import user_saying
from tests.support.cli import evaluator
from tests.support.own_servers import DESK, describe, make_database, run_agents, sql, task

RENAME = sql("UPDATE rooms SET name = 'Penguin' WHERE id = 101")


@pytest.fixture(autouse=True)
def seed():
    make_database()


def play(agents, **options):
    with user_saying("Hello") as user:
        options |= {"user": user[1], "user_llm_args": json.loads(user[3]), "max_concurrency": 1}
        return Harness(agents, TauBench("own.toml"), out="run", **options).run()


def test_a_run_that_was_cut_off_is_read_without_its_server_and_resumed(monkeypatch):
    describe(task(RENAME), command=f"touch started; {DESK} {{state}}")

    def agent(conversation):
        if Path("run/episodes.jsonl").stat().st_size and not Path("killed").exists():
            shutil.copytree("run", "killed")  # as a kill would leave it
        next(iter(conversation))

    play(agent, num_trials=2)
    assert not any("Penguin" in path.read_text() for path in Path("killed").iterdir())
    assert "Penguin" in Path("run/suite.json").read_text()
    Path("started").unlink()
    Path("elsewhere").mkdir()
    with monkeypatch.context() as patch:
        patch.chdir("elsewhere")
        results = evaluator("grade", "../killed", "--json").json
        assert (results["graded"], results["mean_reward"]) == (1, 0)
        assert "/rooms/101/name" in evaluator("show", "../killed", "t.0").out
        assert evaluator("report", "../killed").status == 0
    assert not Path("started").exists()

    shutil.rmtree("run")
    shutil.copytree("killed", "run")
    assert play(agent, num_trials=2, resume=True).graded == 2
    assert "Penguin" in Path("run/suite.json").read_text()


def test_an_agent_finds_no_target_in_another_run_of_its_batch():
    describe(task(RENAME))
    Path("agent.sh").write_text(f"cat {Path.cwd()}/batch/*/*/* > {Path.cwd()}/seen; echo Hello")
    with user_saying("Hello") as user:
        agents = "--agent", "noop", "chat:sh agent.sh"
        finished = evaluator("run", "--server", "own.toml", *agents, *user, "--no-sandbox", "--out", "batch")
    assert finished.status == 0, finished.err
    seen = Path("seen").read_text()
    assert "Oak" in seen and "Penguin" not in seen


def test_listing_and_estimating_do_not_touch_a_shared_store():
    touch = "touch touched"
    gone = task(target_db_state={"rooms": {"101": None}}, task_id="gone")
    describe(task(RENAME), gone, command=touch, state=None, reset=touch, snapshot=touch)
    listed = evaluator("tasks", "--server", "own.toml")
    assert "2 tasks of own" in listed.out and "was not reset" in listed.err
    assert "target_db_state" in evaluator("tasks", "--server", "own.toml", "--task-ids", "gone").out
    dry_run = "run", "--server", "own.toml", "--dry-run", "--agent", "noop", "--user", "reference"
    assert "2 of 2 episodes" in evaluator(*dry_run).out
    assert evaluator(*dry_run, "--baseline", "main").refused("may not reset")
    assert evaluator("tasks", "export", "--server", "own.toml", "--out", "more.json").refused("may not reset")
    assert not Path("touched").exists()


def test_a_suite_has_the_same_hash_in_every_process():
    Path("tables.json").write_text(json.dumps({name: [{"id": n} for n in "xyz"] for name in "abcdef"}))
    describe(task(RENAME))
    Path("own.toml").rename("copied.toml")
    describe(task(RENAME), snapshot="cat tables.json")
    code = "from evaluator.catalog import *; print([open_suite(SuiteSpec(server=s)).hash for s in sys.argv[1:]])"
    command = [sys.executable, "-c", f"import sys; {code}", "copied.toml", "own.toml"]
    first, second = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second


def test_a_key_that_the_server_is_given_is_not_saved_when_it_returns_or_prints_it(monkeypatch):
    key = "zq81-only-the-server-knows"
    monkeypatch.setenv("OURS", key)
    make_database(f"CREATE VIEW whoami AS SELECT '{key[:4]}' || '{key[4:]}'")
    command = f"echo using $SHOP_TOKEN >&2; {DESK} {{state}}"
    describe(task(RENAME), command=command, env={"SHOP_TOKEN": "$OURS"})
    finished = run_agents([sql("SELECT * FROM whoami"), RENAME])
    assert "1 of 1 passed" in finished.out and "[hidden]" in Path("run/episodes.jsonl").read_text()
    assert not any(key in path.read_text() for path in Path("run").iterdir())
    describe(task(RENAME), command=command.replace(DESK, "false"), env={"SHOP_TOKEN": "$OURS"})
    assert "using [hidden]" in evaluator("run", "--server", "own.toml").err


def test_a_key_under_any_name_or_inherited_is_hidden_and_other_values_stay(monkeypatch):
    keys = {
        "SHOP_AUTH": "zq82-written-in-the-file",
        "OURS": "zq83-from-a-variable",
        "OPENAI_API_KEY": "sk-zq84-inherited",
    }
    plain = {"LOG": "/var/log/shop/today.log", "AT": "localhost:54321", "MODE": "production", "NOW": "2024-05-15T15:00"}
    plain["ROOM"] = room = "penguin-suite-0042"  # the task needs it
    for name in ("OURS", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, keys[name])
    env = {"SHOP_AUTH": f"Bearer {keys['SHOP_AUTH']}", "SHOP_LOGIN": "shop:$OURS", **plain}
    everything = " ".join([*keys.values(), *plain.values()])
    make_database(f"CREATE VIEW whoami AS SELECT '{everything}'")
    rename = sql(f"UPDATE rooms SET name = '{room}' WHERE id = 101")
    describe(task(rename), command=f"echo {everything} >&2; {DESK} {{state}}", env=env)
    run_agents([sql("SELECT * FROM whoami"), rename], [("die", {})])
    (answered, verdict), (died, _) = RunFolder(Path("run")).episodes()
    expected = " ".join(["[hidden]"] * len(keys) + list(plain.values()))
    assert verdict.reward == 1 and expected in answered.calls[0].output and expected in died.problem
    assert not any("zq8" in path.read_text() for path in Path("run").iterdir())


def test_a_header_under_any_name_could_be_a_key():
    headers = {"X-Shop": "Bearer zq85-in-a-header", "Accept": "application/json"}
    keys = possible_keys(ServerFile(path=Path("own.toml"), headers=headers))
    assert "zq85-in-a-header" in keys and "application/json" not in keys


def test_a_server_that_dies_is_not_blamed_on_an_agent_that_made_no_call():
    def agent(conversation):
        next(iter(conversation))
        anyio.run(die, conversation.mcp_url)

    async def die(url):
        async with mcp.Client(url) as client:
            await client.call_tool("die", {})

    describe(task(RENAME))
    results = play(agent)
    ((episode, _),) = RunFolder(Path("run")).episodes()
    assert "the desk is on fire" in episode.problem and NO_CALLS in episode.notes
    assert results.graded == 0 and not any(NO_CALLS in warning for warning in results.warnings)
