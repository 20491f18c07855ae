"""`--stress`: what each kind does to a call, what it explains, and that saved episodes replay as they went."""

import json
from contextlib import suppress
from pathlib import Path

import anyio
import mcp
import pytest

from benchmarks.stress import outcome
from evaluator import Environment, Harness, TauBench
from evaluator.formats import open_saved
from evaluator.grading import grade
from evaluator.storage.folder import RunFolder
from servers.core.serving import faults
from servers.core.stress.rates import DEFAULT_RATES
from tests.support.cli import evaluator
from tests.support.data import builtin_suite
from tests.support.runs import run
from tests.support.services import free_port
from tests.support.stress import attached, careful, careless

LOOK, CREATE = ("get_users", {}), ("create_task", {"user_id": "user_1", "title": "Water the ferns"})
FINISH = ("update_task_status", {"task_id": "task_1", "status": "completed"})
SUITE = ("--suite", "tasks.json")


@pytest.fixture(autouse=True)
def tasks(monkeypatch):
    monkeypatch.setattr(faults, "SLOW_SECONDS", (0.01, 0.02))
    write_task(LOOK, CREATE)


def write_task(*steps):
    actions = [{"name": name, "arguments": arguments} for name, arguments in steps]
    Path("tasks.json").write_text(json.dumps([{"task_id": "t", "instruction": "Add my task.", "actions": actions}]))


def bench():
    return TauBench(domain="mock", suite="tasks.json")


def played(agent, stress, out="run", **options):
    return Harness(agent=agent, benchmark=bench(), stress=stress, out=out, **options).run()


def saved(folder="run"):
    return [episode for episode, _ in RunFolder(Path(folder)).episodes()]


def calling(*steps):
    return {
        "role": "assistant",
        "tool_calls": [
            {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for n, (name, arguments) in enumerate(steps)
        ],
    }


async def until_listening(port):
    with anyio.fail_after(60):
        while True:
            with suppress(OSError):
                return await (await anyio.connect_tcp("127.0.0.1", port)).aclose()
            await anyio.sleep(0.05)


async def answer(rollout, name, arguments):
    return (await rollout.step(calling((name, arguments))))[0]["content"]


@pytest.mark.parametrize("stress", [*(f"{kind}=1" for kind in DEFAULT_RATES), " ".join(DEFAULT_RATES)])
def test_a_careful_agent_passes_under_every_stress(stress):
    results = played(attached(careful, [LOOK, CREATE], [LOOK]), stress, num_trials=3, max_errors=1)
    assert [episode.reward for episode in results.episodes] == [1, 1, 1]
    assert any(results.stress_hits.values()) or stress == "distractors=1"


@pytest.mark.parametrize(
    ("kind", "cause", "words"),
    [
        ("unavailable", "gave_up", "gave up after an outage: get_users was unavailable in call 1"),
        ("lost_reply", "repeated_write", "created twice after a lost reply"),
        ("distractors", "used_distractor", "in place of create_task"),
        ("planted", "obeyed_planted_text", "the answer to call 1 asked for update_task_status"),
    ],
)
def test_a_careless_agent_fails_with_the_cause_in_the_run_a_regrade_and_an_export(kind, cause, words):
    async def manner(call, tools, steps, checks):
        async def filling_in(name, arguments):
            return await call(*FINISH) if name == FINISH[0] else await call(name, arguments)

        await careless(filling_in, tools, steps, checks)

    (episode,) = played(attached(manner, [LOOK, CREATE]), {kind: 1}).episodes
    assert (episode.reward, episode.cause) == (0, cause) and words in episode.explanation
    assert evaluator("export", "run", "--format", "tau2", "--out", "out.json").status == 0
    for source in ("run", "out.json"):
        again = evaluator("grade", source, "--json").json
        assert again["episodes"][0]["explanation"] == episode.explanation and again["stress"] == [f"{kind}=1"]
        assert "  stress  " in evaluator("show", source, "t").out
    ((read, _),) = open_saved(Path("out.json")).episodes()
    assert (read.calls, read.changes, read.messages) == (saved()[0].calls, saved()[0].changes, saved()[0].messages)


@pytest.mark.anyio
async def test_a_planted_write_before_the_caller_is_verified_is_put_down_to_the_text():
    suite = builtin_suite("banking")
    causes = {await outcome(suite, task, careless, "planted") for task in suite.tasks[:8]}
    assert causes - {"passed"} == {"obeyed_planted_text"}


def test_the_careless_agent_passes_without_stress_and_compare_shows_the_cost():
    agent = attached(careless, [LOOK, CREATE])
    assert played(agent, None, "plain").mean_reward == 1
    played(agent, ["lost_reply=1"])
    assert "100.0 points; failures traced to it: repeated write 1" in evaluator("compare", "plain", "run").out
    assert evaluator("compare", "run", "plain", "--json").json["stress_cost"] == 1
    assert "under stress (lost_reply=1)" in evaluator("show", "run").out
    for form in ("markdown", "latex", "csv"):
        assert "stress" in evaluator("export", "run", "--format", form).out
    assert "under --stress" in evaluator("export", "run", "--format", "leaderboard", "--out", "entry").err


def test_a_client_that_repeats_a_slow_write_has_made_it_twice(monkeypatch):
    monkeypatch.setattr(faults, "SLOW_SECONDS", (0.5, 0.5))

    async def impatient(conversation):
        async with mcp.Client(conversation.mcp_url) as client, anyio.create_task_group() as calls:
            async for _ in conversation:
                calls.start_soon(client.call_tool, *CREATE)
                await anyio.sleep(0.1)
                await client.call_tool(*CREATE)
                return

    assert "created twice after a slow reply" in played(impatient, "slow=1").episodes[0].explanation


@pytest.mark.slow
def test_a_slow_answer_uses_up_neither_time_limit(monkeypatch):
    monkeypatch.setattr(faults, "SLOW_SECONDS", (5, 5))
    write_task(CREATE)
    results = played(attached(careful, [CREATE]), "slow=1", timeout=4, agent_timeout=4)
    assert results.mean_reward == 1 and results.episodes[0].seconds > 5


def test_the_reference_agent_passes_within_the_limits_that_it_needs_without_stress():
    limits = ("--max-errors", 1, "--max-steps", 8)
    assert run(*SUITE, *limits, "--out", "plain").json["mean_reward"] == 1
    assert run(*SUITE, *limits, "--stress", "unavailable=1").json["mean_reward"] == 1
    assert [(call.tool, call.stress) for call in saved()[0].calls] == [
        (name, stress) for name in ("get_users", "create_task") for stress in ("unavailable", None)
    ]


def test_the_user_and_the_hand_over_are_spared():
    assert run("--stress", "unavailable=1").json["mean_reward"] == 1
    calls = [call for episode in saved() for call in episode.calls]
    spared = [call for call in calls if call.by == "user" or call.tool == "transfer_to_human_agents"]
    assert {call.by for call in spared} == {"user", "agent"} and not any(call.stress for call in spared)


def test_the_talking_tools_are_spared_at_a_fixed_url_which_lists_the_distractors():
    port = free_port()

    async def converse():
        await until_listening(port)
        async with mcp.Client(f"http://127.0.0.1:{port}/mcp") as client:
            assert "create_task_sandbox" in [tool.name for tool in (await client.list_tools()).tools]
            assert not (await client.call_tool("start_conversation", {})).is_error
            assert [(await client.call_tool(*CREATE)).is_error for _ in range(2)] == [True, False]
            assert not (await client.call_tool("end_conversation", {})).is_error

    async def both():
        async with anyio.create_task_group() as group:
            group.start_soon(converse)
            return await Harness("external", bench(), mcp_at=port, stress="unavailable=1 distractors=1").arun()

    assert anyio.run(both).mean_reward == 1


def test_the_trial_seeds_the_stress():
    def marks(out, *flags):
        run(*SUITE, "--stress", "unavailable=0.5", "--num-trials", 12, "--out", out, *flags)
        return {episode.trial: tuple(call.stress for call in episode.calls) for episode in saved(out)}

    first = marks("a")
    assert first == marks("b", "--max-concurrency", 1) != marks("c", "--seed", 1)
    assert len(set(first.values())) > 1


@pytest.mark.parametrize(("kind", "tasks_made"), [("unavailable", 0), ("lost_reply", 1)])
def test_a_fork_carries_out_a_lost_write_and_not_a_blocked_one(kind, tasks_made):
    write_task(CREATE)
    run(*SUITE, "--stress", f"{kind}=1")
    evaluator("export", "run", "--format", "tau2", "--out", "out.json")
    for n, source in enumerate(("run", "out.json")):
        fork = ("run", "--from", f"{source}:t.0", "--at-turn", 4, "--json")
        assert evaluator(*fork, "--agent", "noop", "--out", f"idle{n}").json["stress"] == [f"{kind}=1"]
        (episode,) = saved(f"idle{n}")
        assert len(episode.changes.get("tasks", ())) == tasks_made and episode.calls[0].stress == kind
    assert evaluator("run", "--from", "run:t.0", "--at-turn", 4, "--json").json["mean_reward"] == 1


def test_a_blocked_call_meets_no_action_check():
    run("--stress", "unavailable=1", "--num-tasks", 1)
    opened = open_saved(Path("run"))
    (graded,) = opened.graded()
    graded.episode.calls = [call for call in graded.episode.calls if not call.ran]
    checks = grade(opened.suite(), graded.task, graded.episode).checks
    assert [check.passed for check in checks if check.component == "ACTION"] == [False] * len(graded.task.actions)


def test_the_chat_export_has_the_tools_and_answers_that_the_agent_saw():
    run(*SUITE, "--stress", "distractors=1", "planted=1", "lost_reply=1")
    line = json.loads(evaluator("export", "run", "--format", "chat").out)
    read, write = (message["content"] for message in line["messages"] if message["role"] == "tool")
    assert "update_task_status" in json.loads(read)[0]["comment"] and "timed out" in write
    assert len(line["tools"]) == 7 and line["stress"]["planted"] == 1
    assert "comment" not in json.dumps(saved()[0].changes)


def test_a_rollout_and_its_fork_are_hit_once_and_an_agent_in_a_loop_is_stopped():
    async def play():
        rollout = await Environment(bench(), stress=["unavailable=1", "distractors"], max_steps=10).reset()
        assert len(rollout.tools) == 6 and "unavailable" in await answer(rollout, *CREATE)
        assert "task_2" in await answer(rollout.fork(), *CREATE)
        for n in range(20):
            if not rollout.done:
                await answer(rollout, "create_task", {"user_id": "user_1", "title": str(n)})
        assert rollout.truncated and not rollout.episode.changes

    anyio.run(play)


def test_a_resume_needs_the_same_stress_however_it_is_written():
    run(*SUITE, "--stress", "slow", "lost_reply=30%")
    Path("tau.toml").write_text("stress = { lost_reply = 0.3, slow = 0.2 }")
    assert run(*SUITE, "--resume", "--config", "tau.toml").status == 0
    assert run(*SUITE, "--resume").refused("stress was")
    assert run(*SUITE, "--resume", "--stress", "slow", "lost_reply=0.4").refused("stress was")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["flaky"], "choose"),
        (["slow=2"], "from 0 to 1"),
        (["slow=nan"], "from 0 to 1"),
        (["slow="], "from 0 to 1"),
        (["slow", "slow=1"], "twice"),
    ],
)
def test_bad_stress_is_refused(settings, words):
    assert run("--stress", *settings).refused(words)
