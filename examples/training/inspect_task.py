"""An Inspect task in which Inspect's model takes the agent's turns of a `Rollout`.

inspect eval inspect_task.py --model openai/gpt-4.1 -T server=retail -T count=20
"""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model, messages_from_openai, messages_to_openai
from inspect_ai.scorer import Score, mean, scorer, stderr
from inspect_ai.solver import solver
from inspect_ai.tool import ToolInfo

from evaluator import Environment, TauBench


@solver
def play(environment):
    async def solve(state, generate):
        rollout = await environment.reset(state.sample_id, seed=state.epoch)
        tools = [ToolInfo(**tool["function"]) for tool in rollout.tools]
        state.messages = await messages_from_openai(rollout.messages)
        while not rollout.done:
            state.output = await get_model().generate(state.messages, tools)
            [reply] = await messages_to_openai([state.output.message])
            news = await rollout.step(reply)
            state.messages += [state.output.message, *await messages_from_openai(news)]
        if rollout.error:  # an outage is an error of the sample, not a score of 0
            raise RuntimeError(rollout.error)
        state.store.set("verdict", rollout.verdict.model_dump(mode="json"))
        return state

    return solve


@scorer(metrics=[mean(), stderr()])
def reward():
    async def score(state, target):
        verdict = state.store.get("verdict")
        if verdict is None:
            return Score(value=0, explanation="one of Inspect's limits stopped the episode")
        return Score(value=verdict["reward"], explanation=verdict["explanation"], metadata=verdict)

    return score


@task
def tau(server="mock", count=5):
    """The first `count` tasks of a domain's built-in suite."""
    environment = Environment(TauBench(server))
    ids = dict.fromkeys(environment.task(number).id for number in range(count))
    samples = [Sample(id=id, input=f"{server} task {id}") for id in ids]
    return Task(dataset=samples, solver=play(environment), scorer=reward())
