import json

import pytest

from evaluator import Environment, TauBench
from tests.support.model_server import MODEL, Failure, model_server

gymnasium = pytest.importorskip("gymnasium", reason="needs the extra `gym`")
check_env = pytest.importorskip("gymnasium.utils.env_checker").check_env


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("server", "solo", "fresh"), [("airline", False, False), ("mock", False, True), ("telecom", True, False)]
)
@pytest.mark.slow
def test_it_passes_gymnasiums_checker(server, solo, fresh):
    with Environment(TauBench(server, solo=solo), fresh_tasks=fresh).gym() as env:
        check_env(env)


@pytest.mark.parametrize(("max_steps", "last"), [(200, (1.0, True, False)), (6, (0.0, False, True))])
def test_the_reward_comes_last_and_a_limit_truncates(max_steps, last):
    with Environment(TauBench("mock"), max_steps=max_steps).gym() as env:
        observation, info = env.reset(options={"task_id": "0"})
        assert json.loads(observation)["messages"][-1]["role"] == "user"
        for action in env.rollout.task.actions:
            assert env.step(json.dumps({"name": action.name, "arguments": action.arguments}))[1:4] == (0, False, False)
        *_, info = outcome = env.step("That is all taken care of.")
    assert outcome[1:4] == last
    assert info["partial_credit"] == 1


def test_an_outage_is_raised_and_not_scored():
    with model_server(lambda request: Failure(500)) as server:
        user = {"user": f"llm:{MODEL}", "user_llm_args": server.arguments | {"num_retries": 0}}
        with Environment(TauBench("mock"), **user).gym() as env, pytest.raises(ConnectionError, match="no reward"):
            env.reset()


def test_it_can_be_vectorised():
    envs = gymnasium.vector.SyncVectorEnv([Environment(TauBench("mock"), max_steps=2).gym] * 3)
    envs.reset(seed=1)
    assert envs.step(("Hello",) * 3)[3].all()
    envs.close()
