"""Several agents and domains in one command."""

import json
import shutil
import socket
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest

from evaluator import BatchResults, Harness, TauBench
from tests.support.cli import evaluator
from tests.support.model_server import MODEL, Failure, is_agents, model_server, opens_episode, small_talk
from tests.support.runs import saved_episodes, saved_lines

CHEAP = "openai/gpt-4.1-mini"
TWO_BY_TWO = ("--server", "mock", "retail", "--agent", "reference", "noop", "--num-tasks", 2)
NAMES = ["reference/mock", "reference/retail", "noop/mock", "noop/retail"]


def batch(*flags):
    return evaluator("run", "--out", "sweep", "--json", *flags)


def two_models(server, *flags):
    models = "--agent-llm", MODEL, CHEAP, "--user-llm", MODEL, "--agent-llm-args", server.arguments
    return batch("--server", "mock", *models, *flags)


def spent(run):
    return float(Path(run["out"], "spent.txt").read_text())


def test_a_batch_is_a_folder_of_ordinary_runs_that_every_command_reads():
    results = batch(*TWO_BY_TWO).json
    assert (results["planned"], results["graded"], results["errors"], results["names"]) == (8, 8, 0, NAMES)
    assert [row["agent"] for row in results["overall"]] == ["reference", "noop"]
    assert results["overall"][0]["pass_hat_k"] == {"1": 1}
    assert Path(results["report"]) == Path("sweep/report.html") and Path(results["report"]).is_file()
    assert evaluator("grade", "sweep/noop/retail", "--json").json["episodes"] == results["runs"][3]["episodes"]
    for command in ("grade", "show"):
        assert evaluator(command, "sweep", "--json").json["overall"] == results["overall"]
    assert evaluator("grade", "sweep/noop", "--json").json["overall"][0]["cells"].keys() == {"mock", "retail"}
    assert len(evaluator("export", "sweep", "--format", "chat", "--split", "all").out.splitlines()) == 8
    suites = ElementTree.fromstring(evaluator("export", "sweep", "--format", "junit").out)
    assert (suites.get("tests"), [suite.get("name") for suite in suites]) == ("8", [f"tau-mcp.{n}" for n in NAMES])
    assert evaluator("export", "sweep").refused("name a folder")
    files = evaluator("export", "sweep", "--out", "files").out.split()
    assert files == [f"files/{name}.json" for name in NAMES]
    mixed = evaluator("grade", "sweep/noop/retail", "files/reference/retail.json", "--json").json
    assert (mixed["suites"], len(mixed["overall"])) == (["retail"], 2)


def test_every_run_must_meet_the_gate():
    finished = batch(*TWO_BY_TWO, "--fail-under", "90%")
    assert finished.status == 1 and "noop/retail: pass^1" in finished.err and "reference/" not in finished.err
    assert evaluator("grade", "sweep/reference", "--fail-under", "90%").status == 0


def test_a_resume_plays_only_what_is_missing_and_may_add_an_agent():
    batch("--server", "mock", "retail", "--agent", "noop", "--num-tasks", 2)
    kept = saved_lines("sweep/noop/mock")
    assert batch(*TWO_BY_TWO).refused("already holds a run")
    assert batch(*TWO_BY_TWO, "--resume", "--seed", 1).refused("cannot resume", "seed")
    assert not Path("sweep/reference").exists()
    assert batch(*TWO_BY_TWO, "--resume").json["graded"] == 8
    assert saved_lines("sweep/noop/mock") == kept
    shutil.rmtree("sweep/noop/retail")
    assert evaluator("grade", "sweep", "--fail-under", 0).refused("lacks its run noop/retail")
    assert batch("--server", "retail", "--agent", "noop", "--num-tasks", 2, "--resume").json["names"] == ["noop/retail"]
    assert evaluator("grade", "sweep", "--json").json["graded"] == 8


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--server mock retial", "unknown server 'retial'"),
        ("--server mock --agent noop nope", "unknown agent 'nope'"),
        ("--server mock retail --variant bm25", "has no variants"),
        ("--server mock retail --task-ids nowhere", "reference/mock: unknown task"),
        ("--server mock --agent noop cmd:no-such-program", "no-such-program"),
    ],
)
def test_a_mistake_in_any_run_is_refused_before_anything_is_saved(flags, words):
    assert batch(*flags.split()).refused(words)
    assert not Path("sweep").exists()


def test_a_batch_that_cannot_start_leaves_nothing_behind():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = "--agent", "noop", "external", "--listen", taken.getsockname()[1]
        assert batch("--server", "mock", *flags).refused("cannot listen")
    assert not Path("sweep").exists()


def test_a_batch_does_not_go_into_a_single_runs_folder():
    batch("--server", "mock", "--num-tasks", 1)
    assert batch(*TWO_BY_TWO, "--resume").refused("single run")


@pytest.mark.slow
def test_all_is_the_four_domains_and_a_variant_goes_to_the_one_that_has_it():
    results = batch("--server", "all", "retail", "--retrieval-config", "grep_only", "--num-tasks", 1).json
    variants = {run["suite"]["domain"]: run["suite"]["variant"] for run in results["runs"]}
    assert list(variants) == ["airline", "retail", "telecom", "banking"]
    assert [domain for domain, variant in variants.items() if variant == "grep_only"] == ["banking"]


def test_one_budget_holds_for_all_and_each_folder_counts_its_own_spending():
    with model_server(small_talk) as server:
        first = two_models(server, "--max-cost", 0.004, "--max-concurrency", 1)
        runs = first.json["runs"]
        assert first.status == 3 and all(0 < run["graded"] < run["planned"] for run in runs)
        assert 0.004 <= sum(map(spent, runs)) < 0.0044 and first.err.count("stopped with") == 1
        assert two_models(server, "--max-cost", 0.004, "--resume").json["graded"] == first.json["graded"]
        runs = two_models(server, "--resume").json["runs"]
    prices = {"gpt-4.1": 100 * 2e-6 + 10 * 8e-6, "gpt-4.1-mini": 100 * 4e-7 + 10 * 1.6e-6}
    played = [request for request in server.requests if len(request["messages"]) > 1]
    assert sum(map(spent, runs)) == pytest.approx(sum(prices[request["model"]] for request in played))
    for run in runs:
        saved = sum(usage["cost"] for usage in run["usage"].values())
        assert saved - 1e-9 <= spent(run) < saved + 4 * prices["gpt-4.1"]


def test_the_limit_on_concurrency_is_for_the_whole_batch():
    under_way, seen, lock = [], [], threading.Lock()

    def counting(request):
        with lock:
            under_way.append(None)
            seen.append(len(under_way))
        time.sleep(0.01)
        under_way.pop()
        return small_talk(request)

    with model_server(counting) as server:
        assert two_models(server, "--max-concurrency", 2).status == 0
    assert max(seen) <= 2


def test_a_model_that_is_down_stops_alone():
    def script(request):
        is_down = request["model"] == "gpt-4.1-mini" and len(request["messages"]) > 1
        return Failure(400, "no such deployment") if is_down else small_talk(request)

    with model_server(script) as server:
        finished = two_models(server, "--num-trials", 2, "--max-concurrency", 2)
    good, bad = finished.json["runs"]
    assert (finished.status, good["graded"], bad["graded"], bad["errors"]) == (2, 10, 0, 5)
    assert "openai-gpt-4.1-mini/mock: stopped" in finished.err and "--resume --out sweep " in finished.err


def test_all_agents_face_the_same_user_or_are_told_that_they_do_not():
    with model_server(small_talk) as server:
        arguments = "--agent-llm-args", server.arguments | {"temperature": 0.7}
        flags = "--server", "mock", "--num-tasks", 1, "--agent-llm", MODEL, CHEAP, *arguments
        assert "different users" in batch(*flags, "--dry-run").err
        finished = batch(*flags, "--user-llm", MODEL)
    users = [request for request in server.requests if opens_episode(request) and not is_agents(request)]
    assert [(request["model"], request["temperature"]) for request in users] == [("gpt-4.1", 0.7)] * 2
    assert (finished.status, finished.err) == (0, "")


@pytest.mark.slow
def test_a_dry_run_adds_up_its_runs():
    def estimate(*models):
        return batch("--server", "mock", "--dry-run", "--user-llm", MODEL, "--agent-llm", *models).json

    both = estimate(MODEL, CHEAP)
    assert both["planned"] == 10 and both["cost"] == pytest.approx(estimate(MODEL)["cost"] + estimate(CHEAP)["cost"])
    assert not Path("sweep").exists()


def test_a_command_is_kept_out_of_its_folders_name():
    results = batch(
        "--server", "mock", "--num-tasks", 1, "--no-sandbox", "--agent", "cmd:true hunter2", "cmd:true"
    ).json
    assert len(set(results["names"])) == 2 and "hunter2" not in Path("sweep/batch.json").read_text()


def test_harness_takes_lists_and_serves_them_on_one_port():
    ports = set()

    def silent(conversation):
        ports.add(urlsplit(conversation.mcp_url).port)

    def also_silent(conversation):
        silent(conversation)

    benchmarks = [TauBench(["mock", "retail"]), TauBench("airline")]
    results = Harness([silent, also_silent, "noop"], benchmarks, num_tasks=1, out="sweep").run()
    assert isinstance(results, BatchResults) and (results.graded, len(ports)) == (9, 1)
    assert json.loads(Path("sweep/batch.json").read_text())["runs"] == results.names
    assert len(saved_episodes("sweep/function-silent/airline")) == 1
