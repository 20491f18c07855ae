"""Environments of several benchmarks, pickled ones, those that save their rollouts, and the shaped reward."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

from evaluator import Environment, InputError, TauBench
from evaluator.grading import Check, Verdict
from evaluator.training.shaping import shaped_reward
from tests.evaluator.training.test_training import USERS, finish, mock, solve
from tests.support.cli import evaluator
from tests.support.model_server import KEY, MODEL, model_server, says
from tests.support.runs import saved_episodes

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("fresh", [False, True])
async def test_each_task_of_several_benchmarks_is_played_in_its_own_domain(fresh):
    environment = Environment([TauBench("mock"), TauBench("retail")], fresh_tasks=fresh, num_tasks=None if fresh else 2)
    for seed, domain in enumerate(["mock", "retail"] * 2 if fresh else ["mock", "mock", "retail", "retail"]):
        sent = pickle.loads(pickle.dumps(environment.task(seed)))
        assert (await environment.reset(seed=seed)).domain == (await environment.reset(sent)).domain == domain
    assert (await environment.reset("1", domain="retail")).domain == (await environment.reset("9")).domain == "retail"
    with pytest.raises(InputError, match="give `domain`"):
        await environment.reset("1")


async def test_forks_repeats_and_copies_are_saved_as_trials_that_every_command_reads():
    environment = mock(out="run")
    copy = pickle.loads(pickle.dumps(environment))
    start = await environment.reset("1")
    await solve(start.fork())
    await finish(await copy.reset("1"))
    assert evaluator("grade", "run").status == 0
    await solve(again := await environment.reset("1"))
    await solve(await copy.reset(environment.task(2).model_copy(update={"id": "1"})))
    *same, other = (episode["id"] for episode in saved_episodes())
    assert (same, again.episode.id) == (["1.0", "1.1", "1.2"], "1.2") and other.startswith("1-")
    results = evaluator("grade", "run", "--json").json
    assert (results["planned"], results["graded"], results["mean_reward"], results["bounds"]) == (4, 4, 0.75, None)
    assert "missing write" in evaluator("show", "run").out.replace("_", " ")
    assert evaluator("show", "run", "1").status == evaluator("report", "run").status == 0
    assert evaluator("export", "run", "--format", "preference").json["rejected_id"] == "1.1"


async def test_several_benchmarks_are_saved_as_a_batch_with_their_fresh_tasks():
    environment = Environment(TauBench(["mock", "retail"]), fresh_tasks=True, out="batch")
    await solve(await environment.reset())
    assert "mock" in evaluator("show", "batch").out and evaluator("report", "batch").status == 0
    await finish(await environment.reset())
    results = evaluator("grade", "batch", "--json").json
    assert (results["names"], results["planned"], results["graded"]) == (["mock", "retail"], 2, 2)
    assert [run["mean_reward"] for run in results["runs"]] == [1, 0]


async def test_a_policy_that_stays_silent_scores_0_and_has_not_crashed():
    rollout = await mock(out="run").reset()
    while not rollout.done:
        await rollout.step("")
    results = evaluator("grade", "run", "--json").json
    assert (results["mean_reward"], results["crash"]) == (0, None)


async def test_saved_rollouts_are_never_overwritten_and_a_lost_folder_is_reported():
    environment = mock(out="run")
    await solve(await environment.reset())
    with pytest.raises(InputError, match="already holds a run"):
        mock(out="run")
    shutil.rmtree("run")
    rollout = await environment.reset()
    with pytest.raises(InputError, match="not saved"):
        await solve(rollout)
    assert rollout.reward == 1


async def test_no_key_is_pickled_or_saved_and_a_copy_in_this_process_still_has_it():
    with model_server(lambda request: says("###STOP###")) as server:
        pickled = pickle.dumps(mock(user=f"llm:{MODEL}", user_llm_args=server.arguments, out="run"))
        await pickle.loads(pickled).reset()
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert all(KEY.encode() not in data for data in (pickled, *map(Path.read_bytes, Path("run").iterdir())))


def test_a_copy_refuses_tasks_that_have_changed():
    tasks = [task.model_dump(exclude_none=True) for task in TauBench("mock").tasks()]
    Path("tasks.json").write_text(json.dumps(tasks))
    pickled = pickle.dumps(Environment(TauBench("mock", suite="tasks.json")))
    Path("tasks.json").write_text(json.dumps(tasks[1:]))
    with pytest.raises(InputError, match="has changed"):
        pickle.loads(pickled)


async def test_the_shaped_reward_rises_with_the_work_done():
    start, rewards = await mock().reset("1"), []
    writes = [
        {"name": each.name, "arguments": each.arguments} for each in start.task.actions if each.name != "get_users"
    ]
    assert start.shaped_reward is None
    for count in range(len(writes) + 1):
        rollout = start.fork()
        for action in [USERS, *writes[:count]] if count else []:
            await rollout.step(action)
        await finish(rollout)
        rewards.append(rollout.shaped_reward)
    assert rewards[0] == 0 < rewards[1] <= 0.5 and rewards[-1] == 1


@pytest.mark.parametrize("domain", ["airline", "retail", "telecom", "banking"])
@pytest.mark.slow
async def test_doing_nothing_has_no_shaped_reward_even_where_it_has_full_partial_credit(domain):
    environment, rollouts = Environment(TauBench(domain)), []
    for _ in range(12):
        rollouts.append(rollout := await environment.reset())
        while not rollout.done:
            await rollout.step("I am sorry, but I cannot help with that.")
    assert {rollout.shaped_reward for rollout in rollouts} == {0}
    assert domain == "banking" or any(rollout.partial_credit == 1 for rollout in rollouts)


def test_a_missed_fact_a_broken_check_and_a_pass_of_reward_alone_all_stay_below_a_pass():
    def verdict(reward=0, **passed):
        checks = [Check(component=name, name="", passed=each) for name, each in passed.items()]
        return Verdict(reward=reward, strict=0, partial_credit=passed["DB"], checks=checks)

    idle = verdict(DB=False, COMMUNICATE=False)
    assert shaped_reward(verdict(DB=True, COMMUNICATE=False), idle) == 0.25
    assert shaped_reward(verdict(DB=True, COMMUNICATE=True, NO_HAND_OVER=False), idle) == pytest.approx(1 / 3)
    lucky = verdict(reward=1, DB=True, EVIDENCE=False)
    assert shaped_reward(lucky, lucky) == 0
