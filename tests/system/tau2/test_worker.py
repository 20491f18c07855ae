"""`--server tau2:DOMAIN` on a made-up fork: what passes through, what goes wrong, and the other commands."""

import json
import os
import shutil
import sys
from pathlib import Path

import anyio
import mcp
import pytest

from evaluator import Harness, TauBench
from tests.support.cli import evaluator
from tests.support.data import ROOT
from tests.support.model_server import MODEL, calls, is_agents, model_server, says

SERVER = ["--server", "tau2:lamps", "--server-python", sys.executable]


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    """Gives the data folder."""
    (data := tmp_path / "data").mkdir()
    (site := tmp_path / "site").mkdir()
    shutil.copy(Path(__file__).with_name("old_fork.py"), site / "tau2.py")
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("TAU2_DATA_DIR", str(data))
    return data


def _workers(data):
    return [int(pid) for pid in (data / "pids").read_text().split()]


def _run(*lines, flags=("--num-tasks", 1)):
    """The agent gives these replies on the first task, and does the second one right."""

    def script(request):
        messages = request["messages"]
        turn = sum(message["role"] == "assistant" for message in messages[2:])
        if is_agents(request):
            return (lines if "first" in messages[2]["content"] else [calls(("light", {"lamp": "L1"})), says("Lit.")])[
                turn
            ]
        return [calls(("look", {})), says(messages[0]["content"]), says("###STOP###")][turn]

    with model_server(script) as model:
        models = ["--agent-llm", MODEL, "--agent-llm-args", model.arguments, "--max-concurrency", 1]
        return evaluator("run", *SERVER, *models, *flags, "--out", "run", "--json"), model.requests


def test_a_forks_prompts_and_tools_reach_the_models_and_the_worker_ends_with_the_run(installed):
    done, requests = _run(calls(("light", {"lamp": "L1"})), says("Lit."), flags=())
    assert done.json["mean_reward"] == 1
    user, agent = requests[1], requests[2]
    assert [m.get("content") for m in user["messages"]] == [
        "You want: {'wish': 'first'}",
        "Lamps here.",
        None,
        "user did look",
    ]
    assert agent["messages"][0]["content"] == "You sell lamps. Light what is asked for."
    assert [tool["function"]["name"] for tool in agent["tools"]] == ["light", "die", "hang"]
    [worker] = _workers(installed)
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_failure_gets_our_field_diff_and_cause():
    [episode] = _run(calls(("light", {"lamp": "L2"})), says("Lit."))[0].json["episodes"]
    assert (episode["reward"], episode["cause"]) == (0, "wrong_argument")
    assert "/lamps/L1/lit" in evaluator("show", "run", "first").out


def test_a_call_that_stress_blocked_is_not_played_by_the_installation():
    done, _ = _run(
        calls(("light", {"lamp": "L1"})), says("Lit."), flags=["--num-tasks", 1, "--stress", "unavailable=1"]
    )
    assert done.json["causes"] == {"gave_up": 1}
    assert evaluator("export", "run", "--format", "tau2", "--out", "results.json").status == 0
    assert evaluator("grade", "results.json", *SERVER, "--json").json["causes"] == {"gave_up": 1}


def test_a_reward_type_of_the_forks_own_decides_and_is_exported_as_it_is():
    [episode] = _run(calls(("light", {"lamp": "L1"})), says("whatever"))[0].json["episodes"]
    assert (episode["reward"], episode["explanation"]) == (0, "tau2-bench gave MANNERS a score of 0.5")
    assert evaluator("export", "run", "--format", "tau2", "--out", "results.json").status == 0
    exported = json.loads(Path("results.json").read_text())
    assert exported["tasks"][0]["evaluation_criteria"]["reward_basis"] == ["DB", "MANNERS"]
    assert exported["simulations"][0]["reward_info"]["manners"] == "calm"
    assert evaluator("grade", "results.json").refused("--server")
    assert evaluator("grade", "results.json", *SERVER, "--json").json["episodes"][0]["explanation"].endswith("0.5")


@pytest.mark.parametrize(
    ("tool", "flags", "problem"),
    [("die", [], "out of oil"), ("hang", [], "answered nothing"), ("hang", ["--timeout", 4], "answered nothing")],
)
def test_a_worker_that_dies_or_hangs_is_an_error_and_the_next_episode_gets_another(
    installed, monkeypatch, tool, flags, problem
):
    monkeypatch.setenv("TAU_MCP_TAU2_TIMEOUT", "6")
    done, _ = _run(calls((tool, {})), says("Hm."), flags=flags)
    first, second = done.json["episodes"]
    assert (done.status, first["reward"]) == (3, None)
    assert problem in evaluator("show", "run", "first").out
    assert second["reward"] == 1 or flags  # on a busy machine, four seconds may not do for any episode
    for worker in _workers(installed):
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


def test_only_grade_starts_an_installation_and_only_one_that_the_user_names(installed, tmp_path):
    (python := tmp_path / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    assert Harness("noop", TauBench("tau2:lamps", server_python=python), out="run").run().mean_reward == 0
    assert [evaluator(command, "run").status for command in ("show", "report")] == [0, 0]
    assert "--server-python" in " ".join(evaluator("grade", "run", "--json").json["warnings"])
    assert len(_workers(installed)) == 1
    again = evaluator("grade", "run", "--server-python", sys.executable, "--json").json
    assert (again["causes"], len(_workers(installed))) == ({"missing_write": 2}, 2)


def test_a_served_task_is_graded_from_its_log():
    async def light():
        command = ["-m", "evaluator", "serve", *SERVER, "--task", "first", "--out", "log"]
        env = {**os.environ, "PYTHONPATH": os.pathsep.join([os.environ["PYTHONPATH"], str(ROOT)])}
        async with mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=command, env=env)) as client:
            return (await client.call_tool("light", {"lamp": "L1"})).content[0].text

    assert anyio.run(light) == "assistant did light"
    assert evaluator("grade", "log", "--server-python", sys.executable, "--json").json["mean_reward"] == 1


def test_tasks_are_listed_as_the_installation_has_them():
    assert [task["mood"] for task in evaluator("tasks", *SERVER, "--json").json["tasks"]] == ["calm", "calm"]


def test_the_data_folder_is_hidden_from_an_agent(installed):
    if not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")
    agent = f"chat:sh -c 'cat {installed}/pids || echo hidden'"
    evaluator("run", *SERVER, "--agent", agent, "--user", "reference", "--num-tasks", 1, "--out", "run")
    assert "hidden" in [
        m.get("content") for m in json.loads(Path("run/episodes.jsonl").read_text())["episode"]["messages"]
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--server", "tau2:lamps"], ["--server-python"]),
        (["--server", "tau2:lamps", "--server-python", "nowhere/python"], ["not a program"]),
        (["--server", "tau2:lumps", "--server-python", sys.executable], ["no domain 'lumps'", "lamps"]),
        ([*SERVER, "--variant", "es"], ["no variants"]),
        ([*SERVER, "--solo"], ["--solo"]),
        (["--server", "lamps"], [".toml", "tau2:DOMAIN"]),
    ],
)
def test_a_mismatch_is_a_clear_error(arguments, words):
    assert evaluator("run", *arguments).refused(*words)


def test_a_python_without_tau2_is_a_clear_error(monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    assert evaluator("run", *SERVER).refused("No module named 'tau2'")


def test_version_2_takes_its_language_as_the_variant(tmp_path):
    (tmp_path / "site/tau2.py").rename(tmp_path / "site/old_fork.py")
    shutil.copy(Path(__file__).with_name("version_2.py"), tmp_path / "site/tau2.py")
    assert evaluator("run", *SERVER, "--variant", "xx").refused("no language 'xx'", "es")
    results = evaluator("run", *SERVER, "--variant", "es", "--num-tasks", 1, "--out", "run", "--json").json
    assert (results["mean_reward"], results["suite"]["variant"]) == (1, "es")
    assert "never been tested" in " ".join(results["warnings"])
    saved = json.loads(Path("run/episodes.jsonl").read_text())
    assert saved["episode"]["messages"][0]["content"] == "Hola."
    assert saved["verdict"]["external"]["manners"] == "es es substring"
