import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pytest

from client.agents.processes.sandbox import Sandbox
from evaluator.catalog import open_suite
from evaluator.formats import open_saved
from evaluator.run.workers.ray.setup import PackedSuite
from servers.core.suites.source import SuiteSpec
from tests.support.agents import PROGRAMS
from tests.support.cli import Finished, evaluator
from tests.support.data import builtin_suite, shared
from tests.support.model_server import KEY, MODEL, model_server, says
from tests.support.runs import APPROVAL, judged_by, saved_episodes
from tests.support.two_nodes import two_nodes

A_DOLLAR_A_REQUEST = {"input_cost_per_token": 0.01, "output_cost_per_token": 0}


@pytest.fixture(scope="module")
def cluster():
    with two_nodes() as cluster:
        yield cluster


def driver(environment, *arguments):
    """In a process of its own, since Ray reads its settings once."""
    words = [json.dumps(word) if isinstance(word, dict) else str(word) for word in arguments]
    command = [sys.executable, "-m", "evaluator", "run", "--json", *words]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=150)
    return Finished(done.returncode, done.stdout, done.stderr)


def outcomes(path):
    graded = open_saved(Path(path)).graded()
    times = {"started": True, "seconds": True, "turn_times": True, "calls": {"__all__": {"seconds"}}}
    return {g.episode.id: (g.episode.model_dump(exclude=times), g.verdict) for g in graded}


def customer(request):
    return says("Hello" if len(request["messages"]) == 2 else "###STOP###")


def test_two_nodes_give_the_local_verdicts_though_a_worker_is_killed_and_the_files_are_gone(cluster):
    Path("inputs").mkdir()
    evaluator("tasks", "generate", "--server", "mock", "--count", 10, "--out", "inputs/tasks.json")
    tasks = ("--server", "mock", "--suite", "inputs/tasks.json")
    evaluator("run", *tasks, "--out", "inputs/recording")
    killed, first = [], threading.Lock()

    def killing_once(request):
        with first:
            if not killed and Path("ray").exists() and len(server.requests) > 20:
                shutil.rmtree("inputs")
                killed.append([worker.kill() for worker in cluster.workers_of_second_node()])
        return customer(request)

    with model_server(killing_once) as server:
        run = (*tasks, "--agent", "replay:inputs/recording", "--user-llm", MODEL, "--num-trials", 2)
        address = {"api_base": server.url}
        evaluator("run", *run, "--user-llm-args", server.arguments, "--out", "local")
        server.requests.clear()
        keyed = cluster.environment | {"OPENAI_API_KEY": KEY}
        finished = driver(keyed, *run, "--user-llm-args", address, "--ray", cluster.address, "--out", "ray")
    assert finished.status == 0, finished.err
    assert (finished.json["graded"], len(killed[0])) == (20, 1)
    assert outcomes("ray") == outcomes("local")
    assert {verdict.reward for _, verdict in outcomes("ray").values()} == {0, 1}
    assert len(Path("ray/episodes.jsonl").read_text().splitlines()) == 20
    written = [path for top in ("ray", keyed["RAY_TMPDIR"]) for path in Path(top).rglob("*") if path.is_file()]
    assert [path for path in written if KEY.encode() in path.read_bytes()] == []
    assert KEY not in finished.out + finished.err


@pytest.mark.skipif(bool(Sandbox(list).obstacle([])), reason="needs bubblewrap and user namespaces")
def test_an_agent_on_a_worker_cannot_read_the_run_folder(cluster):
    flags = "--server", "mock", "--num-tasks", 1, "--agent", "cmd:cat ./ray/tasks.jsonl", "--out", "ray"
    results = driver(cluster.environment, *flags, "--ray", cluster.address).json
    assert results["sandboxed"] and "tasks.jsonl: Permission denied" in results["episodes"][0]["reason"]


def test_the_limits_cover_what_an_agent_on_a_worker_asks_of_its_own_model(cluster):
    times = []
    with model_server(lambda request: times.append(time.monotonic()) or says("No.")) as server:
        agent = "--agent", f"python:{PROGRAMS}/swallower.py:agent", "--agent-env", f"OPENAI_BASE_URL={server.url}"
        limits = "--agent-llm-args", A_DOLLAR_A_REQUEST, "--max-cost", 4, "--max-rpm", 120, "--max-concurrency", 2
        finished = driver(cluster.environment, "--server", "mock", *agent, *limits, "--ray", cluster.address)
    assert (finished.status, finished.json["errors"]) == (3, 0)
    assert 4 <= len(times) <= 4 + 2 * 2
    assert f"stopped with ${len(times)}.0000 spent" in finished.err
    assert median(after - before for before, after in pairwise(times)) > 0.4


def test_the_limits_on_cost_and_rate_hold_for_all_workers_together(cluster):
    times = []

    def endless_after_the_first(request):
        times.append(time.monotonic())
        return customer(request) if len(times) <= 2 else says("Tell me more.")

    with model_server(endless_after_the_first) as server:
        players = ("--server", "mock", "--agent", "noop", "--user-llm", MODEL)
        arguments = ("--user-llm-args", server.arguments | A_DOLLAR_A_REQUEST, "--max-concurrency", 4)
        limits = ("--max-cost", 24, "--max-rpm", 240)
        finished = driver(cluster.environment, *players, *arguments, *limits, "--ray", cluster.address)
    assert (finished.status, finished.json["errors"]) == (3, 0)
    assert 24 <= len(times) <= 24 + 2 * 4
    assert f"stopped with ${len(times)}.0000 spent" in finished.err
    assert median(after - before for before, after in pairwise(times)) > 0.2


def test_the_same_error_in_the_first_episodes_stops_the_run_and_a_resume_plays_them_again(cluster):
    with model_server(lambda request: says("")) as server:
        players = ("--server", "mock", "--agent", "noop", "--user-llm", MODEL, "--num-tasks", 1, "--num-trials", 12)
        flags = (*players, "--out", "run", "--max-concurrency", 2, "--user-llm-args")
        stopped = driver(cluster.environment, *flags, server.arguments, "--ray", cluster.address)
    assert (stopped.status, stopped.json["errors"], "empty replies" in stopped.err) == (2, 5, True)
    with model_server(customer) as server:
        assert evaluator("run", *flags, server.arguments, "--resume", "--json").json["graded"] == 12


def test_a_conversation_is_on_the_drivers_disk_before_its_judge_is_asked(cluster):
    task = builtin_suite("mock").tasks[0].model_dump(exclude_none=True)
    task["evaluation_criteria"] |= {"nl_assertions": ["It was polite."], "reward_basis": ["NL_ASSERTION"]}
    Path("tasks.json").write_text(json.dumps([task]))
    on_disk = []

    def judge(request):
        if "expectedOutcomes" in str(request["messages"]):
            on_disk.extend(saved_episodes())
        return APPROVAL

    with model_server(judge) as server:
        flags = ("--server", "mock", "--suite", "tasks.json", "--out", "run", *judged_by(server))
        finished = driver(cluster.environment, *flags, "--ray", cluster.address)
    assert (finished.status, finished.json["episodes"][0]["reward"]) == (0, 1), finished.err
    assert [episode["messages"] for episode in on_disk] == [saved_episodes()[-1]["messages"]]


def test_local_starts_a_cluster_of_its_own_and_can_play_a_fork():
    evaluator("run", "--server", "mock", "--out", "run")
    fork = ("--from", "run:0.0", "--at-turn", 5, "--agent", "noop", "--num-trials", 3)
    evaluator("run", *fork, "--out", "local")
    with TemporaryDirectory(dir="/tmp") as folder:
        finished = driver(os.environ | {"RAY_TMPDIR": folder}, *fork, "--ray", "local", "--out", "ray")
    assert (finished.status, finished.json["graded"], finished.err) == (0, 3, "")
    assert outcomes("ray") == outcomes("local")


@pytest.mark.parametrize(
    ("server", "data"), [("banking", "tau3"), ("airline", "tau1"), ("mock", "tau3/data/tau2/domains/mock")]
)
def test_the_official_data_travels_with_the_suite(server, data):
    copied_out = data.endswith("mock")
    source = SuiteSpec(server=server, data=str(shutil.copytree(shared(data), "copy") if copied_out else shared(data)))
    suite = open_suite(source)
    packed = PackedSuite.of(source.resolved(suite), suite, suite.tasks)
    arrived = replace(packed, source=packed.source.model_copy(update={"data": "nowhere"})).load()
    assert (arrived.hash, arrived.wording, arrived.version) == (suite.hash, suite.wording, suite.version)
    assert arrived.policy_for(suite.tasks[0]) == suite.policy_for(suite.tasks[0])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--ray", "local", "--agent", "human"), "--agent human needs this terminal"),
        (("--ray", "local", "--agent", "external"), "--agent external needs this terminal"),
        (("--ray", "local", "--user", "human"), "--user human needs this terminal"),
        (("--ray", "local", "--cache", "replies"), "--cache"),
        (("--ray", "lokal"), "HOST:PORT"),
        (("--ray", "127.0.0.1:99999"), "HOST:PORT"),
    ],
)
def test_what_cannot_run_on_ray_is_refused(flags, words):
    assert evaluator("run", "--server", "mock", "--out", "run", *flags).refused(words)
    assert not Path("run").exists()


def test_an_address_where_nothing_listens_is_refused():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        assert evaluator("run", "--server", "mock", "--ray", address).refused(address, "no Ray cluster answers")


def test_an_address_of_another_kind_of_server_is_refused():
    with model_server(customer) as server:
        address = server.url.split("/")[2]
        assert evaluator("run", "--server", "mock", "--ray", address).refused(address, "no Ray cluster answers")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert evaluator("run", "--server", "mock", "--ray", "local").refused('".[ray]"')


def test_a_batch_shares_the_workers_and_each_run_counts_its_own_spending(cluster):
    with model_server(customer) as server:
        user = "--user-llm", MODEL, "--user-llm-args", server.arguments | A_DOLLAR_A_REQUEST
        run = "--server", "mock", "retail", "--agent", "noop", "--num-tasks", 3, *user, "--ray", cluster.address
        first = driver(cluster.environment, *run, "--out", "sweep", "--max-cost", 6, "--max-concurrency", 1)
    assert (first.status, [run["graded"] for run in first.json["runs"]]) == (3, [2, 1]), first.err
    assert [float(Path(run["out"], "spent.txt").read_text()) for run in first.json["runs"]] == pytest.approx([4, 2])
