"""What turns `old_fork.py` into a stand-in for tau2-bench 2.0, as its interface is described. It is no real one."""

import sys
from types import SimpleNamespace

import old_fork
from old_fork import Environment, LLMAgent, UserSimulator
from pydantic import BaseModel

__path__ = []
CommunicateScoring = SimpleNamespace


class TextRunConfig(BaseModel):
    domain: str
    language: str = "en"


def list_languages():
    return ["en", "es"]


def load_run_language(config):
    tasks = old_fork.registry.get_tasks_loader(config.domain)()
    return SimpleNamespace(tasks=[task.model_copy(update={"mood": config.language}) for task in tasks])


def build_text_orchestrator(config, task, seed):
    environment = Environment()
    language = SimpleNamespace(agent_greeting="Hola.", provider_language=config.language)
    return SimpleNamespace(
        environment=environment,
        agent=LLMAgent(environment.get_tools(), environment.get_policy(), None),
        user=UserSimulator(None, task.id, None),
        call_context=SimpleNamespace(language=language),
    )


def _build_env_kwargs(config, task, *, language_context):
    return {}


def evaluate_simulation(*, communicate_scoring, customer_language, env_kwargs, **rest):
    verdict = old_fork.evaluate_simulation(**rest)
    verdict.manners += f" {customer_language} {communicate_scoring.scorer}"
    return verdict


_MODULES = """runner.build multilingual.runtime data_model.simulation data_model.semantic_communication
evaluator.evaluator"""
SimulationRun, EvaluationType = old_fork.SimulationRun, old_fork.EvaluationType
sys.modules |= {f"tau2.{name}": sys.modules[__name__] for name in _MODULES.split()}
