import asyncio
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from client.chat_format import to_chat
from client.transcript import NUDGE
from evaluator import Environment, Harness, InputError, TauBench
from evaluator.formats import open_saved
from evaluator.formats.datasets.schemas import inlined
from evaluator.training.actions import read_action
from tests.support.cli import evaluator
from tests.support.model_server import MODEL, Failure, calls, model_server, says

pytestmark = pytest.mark.anyio
USERS = {"name": "get_users", "arguments": {}}


def mock(**options):
    return Environment(TauBench("mock"), **options)


async def solve(rollout):
    for action in rollout.task.actions:
        await rollout.step({"name": action.name, "arguments": action.arguments})
    await finish(rollout)


async def finish(rollout):
    while not rollout.done:
        await rollout.step("That is all taken care of.")


@pytest.mark.parametrize(("server", "solo"), [("airline", False), ("telecom", False), ("telecom", True)])
@pytest.mark.slow
async def test_stepping_gives_the_conversations_and_verdicts_of_a_run(server, solo):
    benchmark = TauBench(server, solo=solo)
    await Harness("reference", benchmark, user="scripted", num_tasks=8, out="run").arun()
    environment = Environment(benchmark)
    for graded in open_saved(Path("run")).graded():
        rollout = await environment.reset(graded.task.id)
        own = [message for message in graded.episode.messages[not solo :] if message.role == "assistant"]
        for message in to_chat("", own, "agent")[1:]:
            await rollout.step(message)
        if graded.episode.ending == "agent_stop" and not solo:  # it ran out of lines
            assert rollout.messages[-1]["content"] == graded.episode.messages[-1].content
        else:
            assert (rollout.episode.messages, rollout.episode.calls) == (graded.episode.messages, graded.episode.calls)
            assert rollout.verdict == graded.verdict


async def test_the_policy_is_shown_what_a_model_in_a_run_is_shown_and_so_is_the_export():
    with model_server(lambda request: says("Done.")) as server:
        options = {"agent_llm_args": server.arguments, "user": "scripted", "task_ids": [0], "out": "run"}
        await Harness(f"llm:{MODEL}", TauBench("airline"), **options).arun()
    rollout = await Environment(TauBench("airline")).reset("0")
    tools = server.requests[0]["tools"]
    assert "$ref" in str(tools) and "$ref" not in str(rollout.tools)
    for tool in tools:
        tool["function"]["parameters"] = inlined(tool["function"]["parameters"])
    assert (rollout.messages, rollout.tools) == (server.requests[0]["messages"], tools)
    line, last = evaluator("export", "run", "--format", "chat", "--split", "all").json, server.requests[-1]
    assert (line["messages"][: len(last["messages"])], line["tools"]) == (last["messages"], tools)


@pytest.mark.slow
async def test_hundreds_of_forks_are_independent_of_each_other_and_of_their_parent():
    parent = await mock().reset("0")
    await parent.step(USERS)
    before, forks = parent.messages, [parent.fork() for _ in range(400)]
    await asyncio.gather(*(solve(fork) if n % 2 else finish(fork) for n, fork in enumerate(forks)))
    assert [fork.reward for fork in forks] == [0, 1] * 200
    assert (forks[1].strict, forks[1].partial_credit, forks[0].partial_credit) == (1, 1, 0)
    assert (parent.messages, parent.done, parent.reward) == (before, False, None)


async def test_a_step_gives_what_is_new_and_a_policys_mistakes_are_part_of_the_episode():
    rollout = await mock().reset("0")
    good, bad = await rollout.step(calls(("get_users", {}), ("get_users", '{"a":')))
    assert "Front Desk" in good["content"] and bad["content"].startswith("Error")
    assert await rollout.step("") == [{"role": "user", "content": NUDGE}] == rollout.messages[-1:]
    await rollout.step({"role": "assistant", "content": None})
    await rollout.step(" ")
    assert (rollout.episode.ending, rollout.reward, rollout.truncated) == ("agent_error", 0, False)
    with pytest.raises(InputError, match="done"):
        await rollout.step("Hello")


@pytest.mark.parametrize("action", [None, 7, {"role": "user"}, {"text": "Hi"}, [{"name": "x", "arguments": {1j}}]])
async def test_a_step_of_the_wrong_shape_is_refused_and_changes_nothing(action):
    rollout = await mock().reset("0")
    with pytest.raises(InputError):
        await rollout.step(action)
    await solve(rollout)
    assert rollout.reward == 1


KEYS = st.sampled_from(
    [
        *("role", "content", "tool_calls", "function", "name", "arguments", "provider_specific_fields"),
        *("choices", "message", "logprobs", "token_ids"),
    ]
)


@given(
    st.recursive(st.none() | st.text() | st.floats(), lambda x: st.lists(x) | st.dictionaries(KEYS, x), max_leaves=8)
)
def test_any_action_is_read_or_refused(action):
    try:
        assert read_action(action).role == "assistant"
    except InputError as error:
        assert "\n" not in str(error)


async def test_an_outage_of_the_users_model_has_no_reward_and_an_earlier_fork_goes_on():
    replies = iter([says("Hello"), Failure(500), says("###STOP###")])
    with model_server(lambda request: next(replies)) as server:
        rollout = await mock(user=f"llm:{MODEL}", user_llm_args=server.arguments | {"num_retries": 0}).reset("0")
        spare = rollout.fork()
        await rollout.step("Hi")
        await spare.step("Hi")
    assert (rollout.done, rollout.reward, rollout.strict, rollout.partial_credit) == (True, None, None, None)
    assert MODEL in rollout.error
    assert (spare.reward, spare.error) == (0, None)


async def test_a_rollout_takes_one_step_at_a_time_and_a_cancelled_step_ends_it():
    with model_server(lambda request: says("Hello")) as server:
        rollout = await mock(user=f"llm:{MODEL}", user_llm_args=server.arguments).reset("0")
        step = asyncio.create_task(rollout.step("Hi"))
        await asyncio.sleep(0)
        with pytest.raises(InputError, match="middle of a step"):
            rollout.fork()
        step.cancel()
        await asyncio.wait([step])
    assert (rollout.done, rollout.reward) == (True, None)


async def test_fresh_tasks_are_those_that_the_tasks_command_generates_from_the_seed():
    generated = evaluator("tasks", "generate", "--server", "mock", "--seed", 7, "--count", 9, "--out", "tasks.json")
    assert generated.status == 0
    environment = mock(fresh_tasks=True, seed=7)
    tasks = [(await environment.reset()).task.model_dump(mode="json", exclude_defaults=True) for _ in range(9)]
    assert tasks == json.loads(Path("tasks.json").read_text())
    assert (await environment.reset(seed=10**12)).task.id == f"7-{10**12}"


@pytest.mark.parametrize(("split", "warned"), [("train", True), ("test", False)])
def test_training_on_train_warns_that_base_holds_it(caplog, split, warned):
    environment = Environment(TauBench("airline", split=split))
    assert ("every `train` task is also in `base`" in caplog.text) == warned
    assert {environment.task(n).split for n in range(100)} == {split}


@pytest.mark.parametrize("options", [{"resume": True}, {"user": "nobody"}, {"fresh_tasks": True, "num_tasks": 1}])
def test_options_that_cannot_apply_are_refused(options):
    with pytest.raises(InputError):
        mock(**options)


def test_the_chat_export_has_scores_hides_the_users_calls_and_can_keep_only_passes():
    evaluator("run", "--server", "mock", "--max-steps", 8, "--out", "run")
    lines = [json.loads(line) for line in evaluator("export", "run", "--format", "chat").out.splitlines()]
    assert len(lines) == 4 and {line["reward"] for line in lines} == {0, 1}
    called = {call["function"]["name"] for line in lines for m in line["messages"] for call in m.get("tool_calls", [])}
    assert "get_users" in called and called <= {tool["function"]["name"] for tool in lines[0]["tools"]}
    evaluator("export", "run", "--format", "chat", "--only-passes", "--out", "passes.jsonl")
    passes = [json.loads(line) for line in Path("passes.jsonl").read_text().splitlines()]
    assert passes == [line for line in lines if line["reward"]]
    assert evaluator("export", "run", "--only-passes").refused("--format chat")
