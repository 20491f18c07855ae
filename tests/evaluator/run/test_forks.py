import json
from pathlib import Path

import pytest

from client.fork import turns
from evaluator import Harness, TauBench
from evaluator.formats import open_saved
from tests.support.cli import evaluator
from tests.support.data import shared
from tests.support.model_server import KEY, MODEL, calls, in_turn, model_server, says


def episodes(path):
    return [episode for episode, _ in open_saved(Path(path)).episodes()]


def fork(name, turn, *flags, out="fork"):
    return evaluator("run", "--from", name, "--at-turn", turn, "--out", out, "--json", *flags)


@pytest.fixture
def passed():
    """Six turns: the greeting, the user, a look-up, a write, the closing words and the user's stop."""
    evaluator("run", "--server", "mock", "--task-ids", 0, "--out", "run")
    return episodes("run")[0]


@pytest.mark.parametrize("flags", [("mock",), ("telecom",), ("banking",), ("telecom", "--solo")], ids=" ".join)
def test_a_fork_at_any_turn_with_the_same_players_is_the_same_episode(flags):
    evaluator("run", "--server", *flags, "--task-ids", 3, "--out", "run")
    [original] = episodes("run")
    count = len(turns(original.messages))
    for turn in {1, 2, count // 2, count - 1, count}:
        assert fork("run:3.0", turn, out=turn).json["episodes"][0]["reward"] == 1
        [again] = episodes(str(turn))
        assert (again.messages, again.calls, again.changes) == (original.messages, original.calls, original.changes)


@pytest.mark.parametrize(("turn", "reward"), [(4, 0), (5, 1)])
def test_the_world_holds_the_writes_from_before_the_turn_that_show_numbers(passed, turn, reward):
    assert "  4 call 2    agent: create_task" in evaluator("show", "run", 0).out
    assert fork("run:0.0", turn, "--agent", "noop").json["episodes"][0]["reward"] == reward


def test_continuations_say_where_they_came_from_and_regrade_export_and_resume(passed):
    results = fork("run:0", 5, "--agent", "noop", "--num-trials", 3).json
    assert [episode["id"] for episode in results["episodes"]] == ["0.0", "0.1", "0.2"]
    origins = [episode.forked_from.model_dump() for episode in episodes("fork")]
    assert origins == [{"run": str(Path("run").resolve()), "episode": "0.0", "turn": 5}] * 3
    evaluator("export", "fork", "--out", "fork.json")
    for saved in ("fork", "fork.json"):
        assert evaluator("grade", saved, "--json").json["pass_hat_k"]["3"] == 1
    assert fork("run:0", 5, "--agent", "noop", "--num-trials", 3, "--resume").status == 0
    assert fork("run:0", 4, "--agent", "noop", "--num-trials", 3, "--resume").refused("at_turn")


def test_earlier_steps_count_toward_the_limit_which_can_be_raised():
    evaluator("run", "--server", "mock", "--task-ids", 0, "--max-steps", 5, "--out", "run")
    assert fork("run:0.0", 4).json["episodes"][0]["ending"] == "max_steps"
    assert fork("run:0.0", 5, out="over").refused("over before", "limit of 5 steps")
    assert fork("run:0.0", 5, "--max-steps", 50, out="longer").json["episodes"][0]["reward"] == 1


def test_paths_and_ids_may_hold_colons_and_the_task_is_the_one_that_was_saved():
    task = {"task_id": "a:b", "instruction": "Hello", "actions": [{"name": "get_users", "arguments": {}}]}
    Path("tasks.json").write_text(json.dumps([task]))
    evaluator("run", "--server", "mock", "--suite", "tasks.json", "--out", "x:y")
    Path("x").mkdir()
    Path("tasks.json").write_text(json.dumps([task | {"task_id": "other"}]))
    assert fork("x:y:a:b.0", 3).json["episodes"][0]["task_id"] == "a:b"


def test_another_model_and_policy_see_the_past_while_the_user_stays_as_it_was():
    def script(request):
        if request["messages"][0]["content"].startswith("You play a customer"):
            return in_turn(says("Hello"), says("###STOP###"))(request)
        return in_turn(says("unused"), calls(("get_users", {}), reasoning_content="private"), says("Done"))(
            {"messages": [{}, {}, *request["messages"][1:]]}
        )

    Path("policy.md").write_text("Be brief.", "utf-16")
    with model_server(script) as server:
        arguments = ("--agent-llm-args", server.arguments)
        evaluator("run", "--server", "mock", "--task-ids", 0, "--agent-llm", MODEL, *arguments, "--out", "run")
        assert "private" in json.dumps(server.requests)
        server.requests.clear()
        assert fork("run:0.0", 4, "--agent-llm", "openai/gpt-4o", *arguments, "--policy", "policy.md").status == 0
    agent, user = server.requests
    assert (agent["model"], user["model"]) == ("gpt-4o", "gpt-4.1")
    assert "Be brief." in agent["messages"][0]["content"]
    assert [message["role"] for message in agent["messages"]] == ["system", "assistant", "user", "assistant", "tool"]
    assert "private" not in json.dumps(agent)
    assert episodes("fork")[0].agent_usage.requests == 1
    assert KEY not in Path("fork/run.json").read_text()


def test_an_address_that_held_a_key_must_be_given_again():
    secret = {"api_base": f"http://me:{KEY}@127.0.0.1/v1"}
    evaluator("run", "--server", "mock", "--agent-llm-args", secret, "--out", "run")
    assert fork("run:0.0", 3).refused("--agent-llm-args")
    assert fork("run:0.0", 3, "--agent-llm-args", secret).status == 0


def test_a_policy_is_recorded_with_the_run_and_checked_on_resume():
    Path("policy.md").write_text("Be brief.")
    run = ("run", "--server", "mock", "--policy", "policy.md", "--out", "run")
    evaluator(*run)
    Path("policy.md").write_text("Be long.")
    assert evaluator(*run, "--resume").refused("policy")
    Path("policy.md").write_text(" ")
    assert evaluator(*run).refused("empty")
    Path("policy.md").unlink()
    fork("run:0.0", 3)
    assert "Be brief." in evaluator("export", "fork", "--format=chat", "--split=all").json["messages"][0]["content"]
    assert evaluator("export", "fork").json["info"]["environment_info"]["policy"] == "Be brief."


def test_an_agent_with_its_own_memory_is_told_the_conversation_so_far(passed):
    heard = []

    def agent(conversation):
        heard.append(next(iter(conversation)))

    Harness(agent, TauBench("mock"), fork_from="run:0.0", at_turn=5).run()
    assert all(words in heard[0] for words in ("<conversation_so_far>", "create_task"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "--server"),
        (("--from", "run:0.0"), "--at-turn"),
        (("--server", "mock", "--at-turn", 2), "--from"),
        (("--from", "run", "--at-turn", 2), "RUN:EPISODE"),
        (("--from", "run:9", "--at-turn", 2), "choose 0.0"),
        (("--from", "run:0.0", "--at-turn", 7), "over before"),
        (("--from", "run:0.0", "--at-turn", 8), "only 6 turns"),
        (("--from", "run:0.0", "--at-turn", 2, "--task-ids", 1), "no tasks can be chosen"),
        (("--from", "run:0.0", "--at-turn", 2, "--server", "airline"), "--server names airline"),
    ],
)
def test_bad_forks_are_refused_before_anything_is_written(passed, arguments, words):
    assert evaluator("run", *arguments, "--out", "fork").refused(words)
    assert not Path("fork").exists()


def test_a_results_file_can_be_forked_but_cannot_name_a_program_to_start(passed):
    file = evaluator("export", "run").json
    file["info"]["agent_info"] = {"implementation": "cmd:true"}
    Path("file.json").write_text(json.dumps(file))
    assert fork("file.json:0", 5).refused("name one with --agent")
    assert fork("file.json:0", 5, "--agent", "noop").json["episodes"][0]["reward"] == 1


@pytest.mark.parametrize(
    ("name", "data"),
    [("recorded/telecom-gpt-4o.json.gz", "tau3"), ("tau1/historical_trajectories/gpt-4o-airline.json", "tau1")],
)
def test_an_upstream_conversation_replayed_from_its_middle_ends_as_it_did(name, data):
    path = next(shared(data).parent.glob(f"{name}*"))
    saved = open_saved(path, str(shared(data)))
    original = next(saved.graded())
    players = ("--agent", f"replay:{path}", "--user", f"replay:{path}", "--data", shared(data))
    middle = len(turns(original.episode.messages)) // 2
    assert fork(f"{path}:{original.episode.id}", middle, *players).status == 0
    [(again, verdict)] = open_saved(Path("fork")).episodes()
    assert (again.changes, len(again.calls)) == (original.episode.changes, len(original.episode.calls))
    assert verdict.reward == original.verdict.reward
