"""Agents that are Python functions: in this process, and in one of their own."""

import asyncio
import sys
import time
import venv
from pathlib import Path

import mcp
import pytest

from evaluator import Harness, TauBench
from evaluator.storage.folder import RunFolder
from tests.support.agents import PROGRAMS, one_episode, run_agent, solution, speech, user_saying
from tests.support.data import builtin_suite

AGENTS = """
import asyncio, sys

def plain(conversation):
    for message in conversation:
        print("noise")
        conversation.say("You said:")
        conversation.say(message)

async def awaiting(conversation):
    async for message in conversation:
        conversation.say("You said:\\n\\n" + message)

def with_its_own_loop(conversation):
    asyncio.run(awaiting(conversation))

def leaving(conversation):
    conversation.say("Goodbye.")

def exiting(conversation):
    conversation.say("Goodbye.")
    sys.exit(0)

def crashing(conversation):
    for message in conversation:
        raise KeyError("oops")

async def blocking(conversation):
    for message in conversation:
        pass

def mute(conversation):
    for message in conversation:
        pass
"""


@pytest.fixture(params=["here", "apart"])
def play(request):
    def in_this_process(name):
        exec(AGENTS, functions := {})
        results = Harness(functions[name], TauBench("mock"), user="reference", num_tasks=1).run()
        return next(RunFolder(Path(results.out)).episodes())[0]

    def in_its_own(name):
        Path("agents.py").write_text(AGENTS)
        return one_episode(f"python:agents.py:{name}", "--user", "reference")[0]

    return in_this_process if request.param == "here" else in_its_own


@pytest.mark.parametrize("name", ["plain", "awaiting", "with_its_own_loop"])
def test_a_function_hears_the_user_and_replies(play, name):
    episode = play(name)
    assert episode.ending == "user_stop"
    assert speech(episode, "assistant") == [f"You said:\n\n{speech(episode, 'user')[0]}"]


@pytest.mark.parametrize("name", ["leaving", "exiting"])
def test_a_function_that_returns_hangs_up_with_its_last_words(play, name):
    episode = play(name)
    assert (episode.ending, speech(episode, "assistant")) == ("agent_stop", ["Goodbye."])


@pytest.mark.parametrize(
    ("name", "why"), [("crashing", "KeyError: 'oops'"), ("blocking", "async for"), ("mute", "empty")]
)
def test_a_function_that_fails_is_the_agents_fault(play, name, why):
    episode = play(name)
    assert (episode.ending, why in episode.problem) == ("agent_error", True)


def test_patience_runs_from_the_last_tool_call():
    async def slow(conversation):
        async with mcp.Client(conversation.mcp_url) as tools:
            async for _ in conversation:
                for call in [("get_users", {})] * 10 + solution():
                    await tools.call_tool(*call)
                    await asyncio.sleep(0.2)
                conversation.say("Done.")

    def stuck(conversation):
        next(iter(conversation))
        time.sleep(10)

    options = {"benchmark": TauBench("mock"), "user": "reference", "num_tasks": 1, "agent_timeout": 2}
    assert Harness(slow, **options).run().episodes[0].reward == 1
    assert "hung" in Harness(stuck, **options).run().episodes[0].reason


def test_another_interpreter_needs_no_tau_mcp_and_may_have_its_own_client_module():
    venv.create("theirs", symlinks=True)
    Path("shop/agents").mkdir(parents=True)
    Path("shop/agents/__init__.py").touch()
    Path("shop/agents/words.py").write_text("DONE = 'Done.'")
    Path("client.py").write_text((PROGRAMS / "talker.py").read_text())
    Path("shop/agents/main.py").write_text(f"""
import importlib.util, client
from .words import DONE
assert not any(map(importlib.util.find_spec, ["mcp", "evaluator", "acp"]))

def agent(conversation):
    assert conversation.policy == {builtin_suite("mock").policy!r}
    for turn, message in enumerate(conversation):
        for call in {solution()!r} * turn:
            client.call(*call)
        conversation.say(DONE)
""")
    with user_saying("Hello.", "Yes.") as user:
        episode, verdict = one_episode("python:shop/agents/main.py:agent", "--agent-python", "theirs/bin/python", *user)
    assert (episode.problem, verdict.reward) == (None, 1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["python:agents.py"], "python:FILE:NAME"),
        (["python:none.py:agent"], "No such file"),
        (["python:agents.py:agent"], "no function 'agent'"),
        (["python:broken.py:agent"], "No module named 'not_installed'"),
        (["python:agents.py:plain", "--agent-python", f"{sys.executable}-none"], "was not found"),
    ],
)
def test_a_function_that_cannot_be_loaded_is_refused(arguments, words):
    Path("agents.py").write_text(AGENTS)
    Path("broken.py").write_text("import not_installed")
    assert run_agent(*arguments).refused(words)


def test_a_crash_is_seen_at_once_though_a_thread_of_the_agents_lives_on():
    Path("threaded.py").write_text(
        "import threading, time\n"
        "def agent(conversation):\n"
        "    threading.Thread(target=time.sleep, args=[600]).start()\n"
        "    raise ValueError('oops')\n"
    )
    episode, _ = one_episode("python:threaded.py:agent", "--agent-timeout", 60)
    assert (episode.ending, "ValueError: oops" in episode.problem) == ("agent_error", True)


def test_a_key_in_a_tool_call_is_not_saved_and_another_variable_is_left_as_it_is():
    Path("leaking.py").write_text(
        "import os, mcp\n"
        "async def agent(conversation):\n"
        "    async with mcp.Client(conversation.mcp_url) as tools:\n"
        "        async for _ in conversation:\n"
        "            values = {'title': os.environ['CHORE'], 'description': os.environ['MY_KEY']}\n"
        "            await tools.call_tool('create_task', values | {'user_id': 'user_1'})\n"
        "            return\n"
    )
    episode, _ = one_episode(
        "python:leaking.py:agent", "--agent-env", "MY_KEY=sk-in-a-call-04", "CHORE=Oil the back gate"
    )
    assert episode.calls[0].args["title"] == "Oil the back gate"
    assert "sk-in-a-call-04" not in episode.model_dump_json()


def test_the_output_of_a_python_agent_is_only_what_it_printed():
    Path("agents.py").write_text(AGENTS)
    with user_saying("Hello") as user:
        episode, _ = one_episode("python:agents.py:plain", *user)
    assert episode.agent_output == "[stderr]\nnoise"
