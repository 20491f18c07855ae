"""Across commands, a score is the agent's own, or there is none."""

import json
import signal
import threading
from pathlib import Path

from tests.servers.core.serving.test_call_log import OUT, serve
from tests.support.agents import start_run
from tests.support.cli import evaluator
from tests.support.data import builtin_suite
from tests.support.model_server import is_agents, model_server, says, small_talk
from tests.support.runs import APPROVAL, judged_by, played_by, run, saved_episodes


def task_file(**criteria):
    task = {"id": "mine", "user_scenario": {"instructions": "Ask."}, "evaluation_criteria": criteria}
    Path("mine.json").write_text(json.dumps([task]))
    return "--suite", "mine.json"


def test_an_episode_of_a_run_in_which_all_crashed_has_no_score_when_shown_or_exported():
    (episode,) = run("--agent", "cmd:false", "--num-tasks", 1).json["episodes"]
    assert evaluator("show", "run", episode["task_id"], "--json").json["episodes"][0]["verdict"]["reward"] is None
    assert evaluator("export", "run").json["simulations"][0]["reward_info"] is None
    assert not evaluator("export", "run", "--format", "chat").out


def test_what_a_cut_reply_left_undone_has_the_cut_as_its_cause():
    def script(request):
        return says("The answer is", finish_reason="length") if is_agents(request) else small_talk(request)

    with model_server(script) as server:
        assert run(*played_by(server), *task_file(communicate_info=["42"])).json["causes"] == {"reply_ended_early": 1}


def test_a_served_task_that_asks_only_for_a_fact_has_no_score():
    task = builtin_suite("mock").tasks[0]
    fields = {"id": "mine", "user_scenario": task.user_scenario}
    serve("mock", type(task)(**fields, evaluation_criteria={"actions": [], "communicate_info": ["42"]}), [])
    (episode,) = evaluator("grade", OUT, "--json").json["episodes"]
    assert episode["reward"] is None and "not checked" in episode["reason"]


def test_another_suite_is_refused_for_results_that_hold_their_own_tasks():
    run("--num-tasks", 1)
    evaluator("export", "run", "--out", "export.json")
    for path in ("run", "export.json"):
        assert evaluator("grade", path, *task_file()).refused("--suite")
        assert evaluator("grade", path, "--suite", "builtin").status == 0


def test_a_run_whose_task_file_has_moved_resumes_and_forks_with_the_new_path():
    flags = "--agent", "reference", "--num-trials"
    run(*task_file(actions=[{"name": "get_users", "arguments": {}}]), *flags, 1)
    Path("moved").mkdir()
    Path("mine.json").rename("moved/mine.json")
    assert run("--suite", "moved/mine.json", *flags, 2, "--resume").json["graded"] == 2
    fork = "run", "--from", "run:mine.0", "--at-turn", 2, "--agent", "noop", "--user", "reference"
    Path("moved/mine.json").rename("renamed.json")
    assert evaluator(*fork).refused("mine.json")
    assert evaluator(*fork, "--suite", "renamed.json").status == 0


def test_a_conversation_outlives_a_kill_while_it_is_being_judged():
    asked, killed = threading.Event(), threading.Event()

    def judge(request):
        if "expectedOutcomes" in str(request["messages"]):
            asked.set()
            killed.wait(120)
        return APPROVAL

    with model_server(small_talk) as talk, model_server(judge) as judging:
        suite = task_file(nl_assertions=["The agent is polite."], reward_basis=["NL_ASSERTION"])
        flags = "--server", "mock", *suite, *played_by(talk), *judged_by(judging)
        with start_run(*(json.dumps(flag) if isinstance(flag, dict) else flag for flag in flags)) as process:
            reached = asked.wait(120)
            process.send_signal(signal.SIGKILL)
        killed.set()
        assert reached and len(saved_episodes()) == 1
        talk.requests.clear()
        assert run(*flags, "--resume").json["episodes"][0]["reward"] == 1
    assert not talk.requests
