import json
from pathlib import Path

import pytest

from evaluator import Harness, TauBench
from evaluator.storage.folder import RunFolder
from servers.core.errors import InputError
from tests.support.cli import evaluator
from tests.support.model_server import model_server, small_talk
from tests.support.runs import played_by, run


def good_run(out="main", *flags):
    """The tasks' own answers, saved as if an agent had found them."""
    assert run("--agent", "reference", "--out", out, *flags).status == 0
    for path in Path(out).glob("**/run.json"):
        folder = RunFolder(path.parent)
        header = folder.header()
        header.options.agent = "cmd:my-agent"
        folder.write_header(header)
    return out


def test_a_run_that_got_worse_fails_and_says_so_everywhere():
    finished = run("--agent", "noop", "--baseline", good_run(), "--markdown", "summary.md")
    gate = finished.json["gate"]
    assert (finished.status, gate["passed"], gate["comparisons"][0]["difference"]) == (1, False, -1)
    assert "gate missed: run: these tasks got worse" in finished.err
    assert finished.err.count("the user differs too") == 1
    assert Path("summary.md").read_text().startswith("## Gate missed")
    again = evaluator("run", "--server=mock", "--agent=noop", "--baseline=main", "--out=run", "--resume")
    assert (again.status, "B is worse: -100.0 points" in again.out) == (1, True)


def test_a_run_that_held_up_passes():
    finished = run("--agent", "reference", "--baseline", good_run(), "--max-drop", 0)
    assert (finished.status, finished.json["gate"]["passed"]) == (0, True)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--baseline", "nowhere"], "nowhere"),
        (["--baseline", "self"], "self-check"),
        (["--baseline", "cut"], "1 of its 5 episodes have no verdict"),
        (["--baseline", "main", "--num-tasks", 2], "--common-tasks"),
        (["--baseline", "main", "--server", "airline"], "different domains"),
        (["--baseline", "main", "--server", "mock", "airline"], "has no single run"),
        (["--baseline", "main", "--max-cost-increase", 10], "cost is unknown"),
        (["--baseline", "main", "--out", "main", "--resume"], "its own baseline"),
        (["--baseline", "main", "--csv", "main/episodes.jsonl"], "part of a run"),
        (["--max-drop", 5], "needs --baseline"),
    ],
)
def test_a_baseline_is_checked_before_any_model_is_asked(flags, words):
    good_run()
    run("--out", "self")
    log = Path(good_run("cut"), "episodes.jsonl")
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[1:]))
    with model_server(small_talk) as server:
        assert run(*played_by(server), *flags).refused(words)
    assert (server.requests, Path("run").exists()) == ([], False)


def test_a_baseline_needs_an_agent_to_be_named():
    assert run("--baseline", good_run()).refused("no agent was named")


def test_a_run_that_its_budget_cut_short_does_not_pass():
    run("--agent", "noop", "--out", "main")
    with model_server(small_talk) as server:
        finished = run(*played_by(server), "--baseline", "main", "--max-cost", 0.0001, "--max-concurrency", 1)
    assert (finished.status, finished.json["gate"]["passed"], "gate undecided" in finished.err) == (3, False, True)


def test_a_batch_is_gated_from_a_config_file():
    good_run("main", "--server", "mock", "airline", "--num-tasks", 3)
    Path("tau.toml").write_text('server = ["mock", "airline"]\nnum_tasks = 3\nbaseline = "main"\nmax_drop = 50\n')
    finished = evaluator("run", "--config", "tau.toml", "--agent", "noop", "--out", "new", "--json")
    missed = finished.json["gate"]["missed"]
    assert (finished.status, [line.split(": pass^1 fell")[0] for line in missed]) == (
        1,
        ["new/noop/mock", "new/noop/airline"],
    )


def test_harness_takes_the_baseline_and_its_limits(caplog):
    bench = TauBench("mock")
    results = Harness("noop", bench, baseline=Path(good_run()), max_drop="10%", score="strict", out="run").run()
    assert (results.gate.passed, len(results.gate.missed), results.gate.comparisons[0].score) == (False, 2, "strict")
    assert "gate missed" in caplog.text
    with pytest.raises(InputError, match="reward or strict"):
        Harness("noop", bench, baseline="main", score="best")


@pytest.mark.parametrize(
    ("model", "given", "expected"),
    [
        ("openai/gpt-4.1", {}, {"temperature": 0}),
        ("openai/gpt-4.1", {"temperature": None, "top_p": 0.5}, {"top_p": 0.5}),
        pytest.param("openai/o3", {}, {}, marks=pytest.mark.slow),
    ],
)
def test_an_export_records_the_arguments_that_were_sent(model, given, expected):
    with model_server(small_talk) as server:
        for flags in ([], ["--resume"]):
            assert run(*played_by(server, model, **given), "--num-tasks", 1, *flags).status == 0

    def sampling(arguments):
        return {name: arguments[name] for name in ("temperature", "top_p") if name in arguments}

    assert all(sampling(request) == expected for request in server.requests)
    evaluator("export", "run", "--out", "once.json")
    for path in ("run", "once.json"):
        info = json.loads(evaluator("export", path).out)["info"]
        assert sampling(info["agent_info"]["llm_args"]) == sampling(info["user_info"]["llm_args"]) == expected
