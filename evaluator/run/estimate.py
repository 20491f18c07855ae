"""What a run is likely to cost, worked out from its prompts and tasks without calling a model."""

import json
from collections.abc import Iterator, Sequence
from statistics import fmean

from pydantic import BaseModel

from evaluator.run.player import EpisodePlayer
from servers.core.episode import Usage
from servers.core.message import Party
from servers.core.prompts import agent_prompt, user_prompt
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.world import World

_CHARACTERS_A_TOKEN = 4
_SAMPLE = 100

# A typical conversation, from recordings of eight models on airline, retail and telecom. Sizes are in tokens.
_TURNS, _FEWEST_CALLS, _TRIES_AT_A_USERS_ACTION = 7, 5, 3
_AGENT_SAYS, _USER_SAYS, _CALL, _AGENTS_RESULT, _USERS_RESULT, _JUDGEMENT = 130, 45, 30, 300, 40, 100


class CostEstimate(BaseModel):
    planned: int
    to_run: int
    """Fewer than planned, for a resume."""
    models: dict[str, str]
    usage: dict[str, Usage]
    """For the agent, the user and the judge, where that is a model which the run calls."""
    cost: float | None
    """In US dollars. None if a model has no known price."""

    @classmethod
    def total(cls, estimates: Sequence["CostEstimate"]) -> "CostEstimate":
        """For a batch. A role that several models play has all their names."""
        usage: dict[str, Usage] = {}
        whole = Usage()
        for each in estimates:
            for role, used in each.usage.items():
                usage.setdefault(role, Usage()).add(used)
                whole.add(used)
        names = {role: dict.fromkeys(each.models[role] for each in estimates if role in each.models) for role in usage}
        return cls(
            planned=sum(each.planned for each in estimates),
            to_run=sum(each.to_run for each in estimates),
            models={role: ", ".join(models) for role, models in names.items()},
            usage=usage,
            cost=whole.cost,
        )

    def lines(self) -> Iterator[str]:
        yield f"{self.to_run} of {self.planned} episodes to run"
        for role, usage in self.usage.items():
            yield (
                f"{role} {self.models[role]}: {usage.requests:,} requests, {usage.input_tokens:,} tokens in, "
                f"{usage.output_tokens:,} out, {_dollars(usage.cost)}"
            )
        yield f"estimate: {_dollars(self.cost)}; nothing was run or saved"


def estimate(player: EpisodePlayer, tasks: Sequence[Task], planned: int, to_run: int) -> CostEstimate:
    models = player.models(tasks)
    sample = [_episode(player.suite, task) for task in tasks[:: len(tasks) // _SAMPLE + 1]] if models else []
    usage, total = {}, Usage()
    for role, model in models.items():
        requests, read, written = (round(fmean(each) * to_run) for each in zip(*(s[role] for s in sample), strict=True))
        usage[role] = Usage(
            requests=requests, input_tokens=read, output_tokens=written, cost=model.price(read, written)
        )
        total.add(usage[role])
    names = {role: model.name for role, model in models.items()}
    return CostEstimate(planned=planned, to_run=to_run, models=names, usage=usage, cost=total.cost)


def _episode(suite: Suite, task: Task) -> dict[str, tuple[float, float, float]]:
    """Each role's requests, tokens in and tokens out. A request holds the prompt and, on average, half the chat."""
    world, solo = World(suite, task), suite.rules.solo
    users_actions = sum(action.party == "user" for action in task.actions)
    user_calls = _TRIES_AT_A_USERS_ACTION * users_actions
    agent_calls = max(_FEWEST_CALLS, len(task.actions) - users_actions + 1) + (user_calls if solo else 0)
    turns = 0 if solo else _TURNS + users_actions
    speech = turns * (_AGENT_SAYS + _USER_SAYS)

    def party(name: Party, prompt: str, calls: int, result: int, says: int) -> tuple[float, float, float]:
        tools = json.dumps([(tool.name, tool.text.description, tool.schema) for tool in world.tools(name)])
        request = len(prompt + tools) / _CHARACTERS_A_TOKEN + (speech + calls * (_CALL + result)) / 2
        return turns + calls, (turns + calls) * request, turns * says + calls * _CALL

    agents_prompt = agent_prompt(suite.wording, suite.policy_for(task))
    users_prompt = user_prompt(suite.wording, task.user_scenario, bool(users_actions))
    judged = len(suite.wording.judge) / _CHARACTERS_A_TOKEN + speech + agent_calls * _AGENTS_RESULT
    return {
        "agent": party("agent", agents_prompt, agent_calls, _AGENTS_RESULT, _AGENT_SAYS),
        "user": party("user", users_prompt, user_calls, _USERS_RESULT, _USER_SAYS),
        "judge": (1, judged, _JUDGEMENT * len(task.criteria.nl_assertions or [])) if task.needs_judge else (0, 0, 0),
    }


def _dollars(cost: float | None) -> str:
    return "cost unknown" if cost is None else f"about ${cost:,.2f}"
