"""A made-up fork with the interface of tau2-bench 0.2: no builder, no splits, user tools and a reward type of its own.

Imported as `tau2`, it stands for all of that package's modules. It starts at once, unlike a real installation.
"""

import os
import sys
import time
from enum import Enum
from pathlib import Path
from types import SimpleNamespace

from pydantic import BaseModel

__path__ = []
DATA_DIR = Path(os.environ["TAU2_DATA_DIR"])
DEFAULT_FIRST_AGENT_MESSAGE = SimpleNamespace(content="Lamps here.")
EvaluationType = Enum("EvaluationType", "ALL ALL_WITH_NL_ASSERTIONS")
ToolCall = SimulationRun = SimpleNamespace
with (DATA_DIR / "pids").open("a") as pids:
    print(os.getpid(), file=pids)
print("Some forks print while they load.")


class Task(BaseModel):
    id: str
    user_scenario: dict
    initial_state: None = None
    evaluation_criteria: dict
    mood: str = "calm"


class Database(BaseModel):
    lamps: list[dict] = [{"id": "L1", "lit": False}, {"id": "L2", "lit": False}]


class Reward(BaseModel):
    reward: float
    reward_basis: list[str]
    reward_breakdown: dict[str, float]
    db_check: dict
    manners: str


def _tool(name):
    function = {"name": name, "description": f"Does {name}.", "parameters": {"type": "object"}}
    return SimpleNamespace(openai_schema={"type": "function", "function": function})


class Environment:
    def __init__(self):
        self.tools, self.user_tools = SimpleNamespace(db=Database()), SimpleNamespace(db=None)

    def get_policy(self):
        return "Light what is asked for."

    def get_tools(self):
        return [_tool("light"), _tool("die"), _tool("hang")]

    def get_user_tools(self):
        return [_tool("look")]

    def set_state(self, data, actions, history):
        pass

    def get_response(self, call):
        if call.name == "die":
            print("out of oil", flush=True)
            os._exit(7)
        if call.name == "hang":
            time.sleep(600)
        for lamp in self.tools.db.lamps:
            lamp["lit"] |= lamp["id"] == call.arguments.get("lamp")
        return SimpleNamespace(content=f"{call.requestor} did {call.name}", error=False)


def LLMAgent(tools, domain_policy, llm):
    return SimpleNamespace(tools=tools, system_prompt=f"You sell lamps. {domain_policy}")


def UserSimulator(tools, instructions, llm):
    return SimpleNamespace(tools=tools, system_prompt=f"You want: {instructions}")


def evaluate_simulation(simulation, task, evaluation_type, solo_mode, domain):
    made = [call["arguments"] for message in simulation.messages for call in message.get("tool_calls", [])]
    matches = [arguments for arguments in made if arguments] == [{"lamp": "L1"}]
    rude = any("whatever" in (message["content"] or "") for message in simulation.messages)
    scores = {"DB": float(matches), "MANNERS": 0.5 if rude else 1.0}
    return Reward(
        reward=scores["DB"] * scores["MANNERS"],
        reward_basis=list(scores),
        reward_breakdown=scores,
        db_check={"db_match": matches},
        manners=task.mood,
    )


def _tasks():
    criteria = {"actions": [{"name": "light", "arguments": {"lamp": "L1"}}], "reward_basis": ["DB", "MANNERS"]}
    return [Task(id=name, user_scenario={"wish": name}, evaluation_criteria=criteria) for name in ("first", "second")]


registry = SimpleNamespace(
    get_domains=lambda: ["lamps"], get_tasks_loader=lambda name: _tasks, get_env_constructor=lambda name: Environment
)
_MODULES = """registry config utils.utils agent.llm_agent user.user_simulator orchestrator.orchestrator
data_model.message data_model.simulation evaluator.evaluator"""
sys.modules |= {f"tau2.{name}": sys.modules[__name__] for name in _MODULES.split()}
