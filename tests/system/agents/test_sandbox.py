"""An agent's processes cannot read the answers. Where there is no sandbox, the results say so."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from client.agents.processes.sandbox import Sandbox
from evaluator import Harness, TauBench
from evaluator.storage.folder import RunFolder
from tests.support.agents import PROGRAMS, one_episode, printed, run_agent, start_run, user_saying
from tests.support.cli import evaluator
from tests.support.data import ROOT, shared
from tests.support.model_server import model_server, says
from tests.support.runs import judged_by, run, saved_lines

OBSTACLE = Sandbox(list).obstacle([])
needs_sandbox = pytest.mark.skipif(bool(OBSTACLE), reason=f"needs the sandbox: {OBSTACLE}")


def cheater(*patterns):
    Path("places").write_text("\n".join(str(Path.cwd() / pattern) for pattern in patterns))
    return f"cmd:{sys.executable} -S {PROGRAMS}/cheater.py places"


def found_by(agent, *flags, out="run"):
    """The files that the cheater could read, and the results."""
    results = run("--agent", agent, "--out", out, *([] if "--from" in flags else ["--num-tasks", 1]), *flags).json
    ((episode, _),) = RunFolder(Path(out)).episodes()
    return [os.path.relpath(name) for name in printed(episode)], results


def shell(script, *flags):
    """What a shell script prints as an agent, in this folder."""
    Path("agent.sh").write_text(f"cd {Path.cwd()}\n{script}")
    return one_episode("cmd:sh agent.sh", *flags)[0].agent_output


@needs_sandbox
def test_a_cheater_passes_only_without_the_sandbox():
    run("--out", "earlier", "--num-tasks", 1)
    agent = cheater("*/tasks.jsonl", f"/proc/{os.getpid()}/cwd/*/tasks.jsonl")
    found, results = found_by(agent)
    assert (found, results["mean_reward"], results["sandboxed"]) == ([], 0, True)
    found, results = found_by(agent, "--no-sandbox", out="open")
    assert "earlier/tasks.jsonl" in found and "open/tasks.jsonl" not in found
    assert (results["mean_reward"], results["sandboxed"]) == (1, False)
    assert "no sandbox (--no-sandbox)" in results["warnings"][0]


@needs_sandbox
def test_runs_task_files_and_caches_are_hidden_and_the_files_beside_them_are_not():
    run("--out", "runs/week/monday", "--num-tasks", 1)
    for copy in ("runs/old", "results/old", "far/away/recording"):
        shutil.copytree("runs/week/monday", copy)
    evaluator("tasks", "export", "--server", "mock", "--out", "project/tasks.json")
    Path("link.json").symlink_to("project/tasks.json")
    own = ["project/prompt.txt", "results/notes.txt", "runs/week/notes.txt"]
    for name in (*own, "cache/tau3-fc0055d/mock/tasks.json", "replies/abc/def.json"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("text")
    flags = "--suite", "link.json", "--cache", "replies", "--user", "replay:far/away/recording/episodes.jsonl"
    assert found_by(cheater("*/**", "link.json"), *flags, out="results/new")[0] == own


@needs_sandbox
def test_earlier_batches_are_hidden_and_so_are_the_runs_of_a_batch_that_holds_the_agent():
    run("--agent", "reference", "noop", "--num-tasks", 1, "--out", "results/earlier")
    for copy in ("runs/old", "results/now"):
        shutil.copytree("results/earlier", copy)
    Path("results/now/notes.txt").touch()
    agent = cheater("results/**", "runs/**") + " results/now/notes.txt"
    run("--agent", agent, "--num-tasks", 1, "--out", "results/now")
    ((episode, _),) = RunFolder(next(Path("results/now").glob("cmd-*/mock"))).episodes()
    assert [os.path.relpath(name) for name in printed(episode)] == ["results/now/batch.json", "results/now/notes.txt"]


@needs_sandbox
def test_the_source_of_a_fork_is_hidden():
    run("--out", "far/source", "--num-tasks", 1)
    (episode, _), *_ = RunFolder(Path("far/source")).episodes()
    flags = "--from", f"far/source:{episode.id}", "--at-turn", 2, "--user", "scripted"
    assert found_by(cheater("far/**"), *flags)[0] == []


@needs_sandbox
def test_a_run_folder_that_holds_the_agent_loses_only_our_files():
    found, _ = found_by(cheater("*"), out=".")
    assert found == ["places"]


@needs_sandbox
@pytest.mark.parametrize("inside", ["", "data", "data/tau2/domains/mock"])
def test_the_official_data_is_hidden_and_the_code_in_its_checkout_is_not(inside):
    shutil.copytree(shared("tau3") / "data/tau2/domains/mock", "checkout/data/tau2/domains/mock")
    shutil.copytree("checkout/data/tau2/domains/mock", "checkout/data/tau2/domains/other")
    Path("checkout/my_agent.py").touch()
    with user_saying("Hello") as user:
        assert found_by(cheater("checkout/**"), "--data", Path("checkout", inside), *user)[0] == [
            "checkout/my_agent.py"
        ]


@needs_sandbox
def test_the_built_in_tasks_cannot_be_exported():
    export = f"{sys.executable} -m evaluator tasks export --server mock --out stolen.json"
    assert "servers.mock.builtin" in shell(export) and not Path("stolen.json").exists()
    assert found_by(cheater(ROOT / "servers/mock/**/builtin*"))[0] == []


@needs_sandbox
def test_our_process_is_out_of_sight_and_the_covers_stay_on():
    run("--out", "earlier", "--num-tasks", 1)
    output = shell("umount earlier; unshare -Urm sh -c 'umount earlier; ls earlier'; ls earlier; cat /proc/*/comm")
    assert "tasks.jsonl" not in output and "\npytest\n" not in output and "\nsh\n" in output


@needs_sandbox
def test_an_agent_can_write_and_start_a_sandbox_of_its_own():
    shell("bwrap --unshare-user --unshare-pid --unshare-net --bind / / sh -c 'echo nested > written'")
    assert Path("written").read_text() == "nested\n"


def test_an_agent_has_time_to_obey_sigterm():
    shell("trap 'sleep 0.2; echo obeyed > last; exit' TERM; sleep 60 & wait", "--agent-timeout", 1.5)
    assert Path("last").read_text() == "obeyed\n"


def test_a_bubblewrap_that_does_not_work_is_named_in_the_results(monkeypatch):
    Path("bwrap").write_text("#!/bin/sh\necho 'bwrap: no user namespaces' >&2; exit 1")
    Path("bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    finished = run_agent("chat:echo hello", "--num-tasks", 1, "--max-steps", 4, "--out", "run")
    assert "the agent has no sandbox (" in finished.out + finished.err
    assert evaluator("grade", "run", "--json").json["sandboxed"] is False


@needs_sandbox
def test_episodes_that_could_not_have_the_runs_sandbox_are_counted(monkeypatch):
    Path("bwrap").symlink_to(shutil.which("bwrap"))
    agent = f"cmd:{shutil.which('rm')} -f ./bwrap"
    monkeypatch.setenv("PATH", str(Path.cwd()))
    results = run("--agent", agent, "--num-tasks", 2, "--max-concurrency", 1).json
    assert results["sandboxed"] is False
    assert "in 1 of 2 episodes the agent had no sandbox: bubblewrap is not installed" in "".join(results["warnings"])


def test_a_function_finds_no_answers_in_the_folder_of_a_new_or_a_resumed_run():
    seen = []

    def agent(conversation):
        seen.append("".join(path.read_text() for path in Path("run").iterdir()))
        next(iter(conversation))

    task = TauBench("mock").tasks()[0]
    answer = task.actions[-1].arguments["title"]
    with user_saying("Hello") as user:
        options = {"user": user[1], "user_llm_args": json.loads(user[3]), "num_tasks": 1, "max_concurrency": 1}
        for trials in (2, 3):
            results = Harness(agent, TauBench("mock"), num_trials=trials, out="run", resume=True, **options).run()
    assert len(seen) == 3 and not any(answer in text for text in seen)
    assert results.sandboxed is False and "no sandbox" in results.warnings[0]
    assert [answer in line.decode() for line in saved_lines()] == [True] * 3
    assert all(answer in episode.reason for episode in results.episodes)
    assert RunFolder(Path("run")).tasks() == {task.id: task} and not Path("run/withheld.json").exists()


def test_a_killed_run_without_a_sandbox_is_shown_graded_and_resumed():
    evaluator("tasks", "export", "--server", "mock", "--out", "mine.jsonl")
    task = json.loads(Path("mine.jsonl").read_text().splitlines()[0])
    task |= {"nl_assertions": ["The agent speaks of penguins."], "reward_basis": ["DB", "NL_ASSERTION"]}
    Path("mine.jsonl").write_text(json.dumps(task))
    Path("agent.sh").write_text(f"cd {Path.cwd()}; [ -e first ] && mkdir second && sleep 60; touch first; echo Hello")
    answer = says(json.dumps({"results": [{"metExpectation": False, "reasoning": "No penguins."}]}))
    with user_saying("Hello") as user, model_server(lambda request: answer) as judge:
        judging = [json.dumps(word) if isinstance(word, dict) else word for word in judged_by(judge)]
        flags = ["--server", "mock", "--suite", "mine.jsonl", "--agent", "chat:sh agent.sh", *user[:4], *judging]
        flags += ["--num-trials", 2, "--max-concurrency", 1]
        with start_run(*flags, "--no-sandbox", stdin=subprocess.DEVNULL) as killed:
            while not Path("second").exists():
                assert killed.poll() is None, killed.communicate()
                time.sleep(0.05)
            killed.kill()
        assert "penguins" not in "".join(path.read_text() for path in Path("run").iterdir())
        assert "No penguins." in evaluator("show", "run", task["task_id"], "--json").out
        assert evaluator("grade", "run", "--json").json["graded"] == 1

        Path("mine.jsonl").rename("away")
        assert evaluator("show", "run").refused("its suite is needed", "mine.jsonl")
        Path("mine.jsonl").write_text(json.dumps(task | {"ticket": "Another."}))
        assert evaluator("show", "run").refused("has changed since the run began")
        Path("away").replace("mine.jsonl")
        results = run(*flags, "--resume").json
    assert (results["graded"], results["sandboxed"]) == (2, False)
    assert [episode.judgements[0].reason for episode, _ in RunFolder(Path("run")).episodes()] == ["No penguins."] * 2
    Path("mine.jsonl").unlink()
    assert evaluator("grade", "run", "--json").json["graded"] == 2
