"""Copies of an environment in other processes."""

import pickle
import subprocess
import sys
from pathlib import Path

from evaluator import Environment, TauBench
from tests.support.model_server import KEY, MODEL, model_server, says
from tests.support.runs import saved_episodes

PLAY = """
import asyncio, pathlib, pickle

async def play(environment):
    for _ in range(10):
        await environment.reset("0")

asyncio.run(play(pickle.loads(pathlib.Path("../pickled").read_bytes())))
"""


def test_two_processes_find_the_key_in_its_variable_and_add_to_one_run(monkeypatch):
    monkeypatch.setenv("OUR_SERVERS_KEY", KEY)
    Path("elsewhere").mkdir()
    with model_server(lambda request: says("###STOP###")) as server:
        environment = Environment(TauBench("mock"), user=f"llm:{MODEL}", user_llm_args=server.arguments, out="run")
        Path("pickled").write_bytes(pickle.dumps(environment))
        players = [subprocess.Popen([sys.executable, "-c", PLAY], cwd="elsewhere") for _ in range(2)]
        assert [player.wait() for player in players] == [0, 0]
    assert {request.headers["Authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    assert [episode["id"] for episode in saved_episodes()] == [f"0.{trial}" for trial in range(20)]
