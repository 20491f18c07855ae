import mcp
import pytest

from evaluator import Harness, InputError, TauBench
from tests.support.data import shared


def test_a_benchmark_names_itself_and_lists_its_tasks():
    assert (TauBench(domain="mock").name(), len(TauBench(domain="mock").tasks())) == ("tau-bench:mock", 5)


@pytest.mark.parametrize("folder", ["tau3", "tau3/data/tau2/domains/retail"])
def test_a_dataset_path_is_a_checkout_or_a_domains_folder(folder):
    assert len(TauBench(domain="retail", dataset_path=shared(folder)).tasks()) == 114


def test_an_agent_function_is_graded_on_what_reached_the_server():
    bench = TauBench("mock")
    task = bench.tasks()[0]

    async def agent(conversation):
        async with mcp.Client(conversation.mcp_url) as tools:
            async for _ in conversation:
                for action in task.actions:
                    await tools.call_tool(action.name, action.arguments)
                conversation.say("Done.")

    def boaster(conversation):
        for _ in conversation:
            conversation.say("Done.")

    options = {"benchmark": bench, "user": "reference", "task_ids": [task.id]}
    assert Harness(agent=agent, **options).run().pass_hat_k == {"1": 1}
    assert Harness(agent=boaster, **options).run().pass_hat_k == {"1": 0}


@pytest.mark.anyio
async def test_a_harness_runs_inside_an_event_loop_either_way():
    harness = Harness("reference", TauBench("mock"), num_trials=2)
    assert (await harness.arun()).graded == harness.run().graded == 10


def test_a_misspelt_option_is_refused_with_the_nearest():
    with pytest.raises(InputError, match="num_trials"):
        Harness("noop", TauBench("mock"), num_trails=2)
