"""An attached agent whose provider fails has no score, through the real SDKs and frameworks."""

import runpy
import socket
from pathlib import Path
from tempfile import mkdtemp

import pytest

from evaluator import Harness, InputError, TauBench
from evaluator.storage.folder import RunFolder
from tests.support.agents import python_command, run_agent
from tests.support.model_server import Failure, model_server

AGENTS = """
import asyncio, os

def client(kind):
    return kind(base_url=os.environ["BASE"], api_key="dummy", max_retries=0)

def sdk(conversation):
    import openai
    client(openai.OpenAI).chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])

def plain_http(conversation):
    import httpx
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
    httpx.post(os.environ["BASE"] + "/chat/completions", json=body).raise_for_status()

def lite(conversation):
    from client.models.through_litellm.setup import load_litellm
    chat = [{"role": "user", "content": "Hi"}]
    load_litellm().completion("openai/m", chat, api_base=os.environ["BASE"], api_key="dummy", max_retries=0)

def langchain(conversation):
    from langchain_openai import ChatOpenAI
    client(ChatOpenAI).invoke("Hi")

async def pydantic(conversation):
    import openai, pydantic_ai
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider
    async with client(openai.AsyncOpenAI) as api:
        await pydantic_ai.Agent(OpenAIChatModel("m", provider=OpenAIProvider(openai_client=api))).run("Hi")

async def openai_agents(conversation):
    import agents, openai
    async with client(openai.AsyncOpenAI) as api:
        agent = agents.Agent("a", model=agents.OpenAIChatCompletionsModel("m", api))
        await agents.Runner.run(agent, "Hi", run_config=agents.RunConfig(tracing_disabled=True))

def wrapped(conversation):
    try:
        plain_http(conversation)
    except Exception as error:
        raise RuntimeError("step failed") from ExceptionGroup("tasks", [ValueError(), error])

def reporting(conversation):
    try:
        conversation.outage("the index is down")
    except Exception:
        conversation.say("Sorry.")

def exiting(conversation):
    raise SystemExit(75)

def buggy(conversation):
    raise ValueError("429: invalid API key")
"""


def outcome(agent, *flags):
    """The first task's episode and verdict, whatever the exit status."""
    out = Path(mkdtemp(dir="."))
    run_agent(agent, "--num-tasks", 1, "--out", out, *flags)
    (saved,) = RunFolder(out).episodes()
    return saved


@pytest.fixture(autouse=True)
def functions():
    pytest.importorskip("pydantic_ai", reason="needs the `examples` extra")
    Path("failing.py").write_text(AGENTS)
    return runpy.run_path("failing.py")


def ending_of(function):
    return Harness(function, TauBench("mock"), num_tasks=1).run().episodes[0].ending


@pytest.mark.parametrize("name", ["sdk", "plain_http", "lite", "langchain", "pydantic", "openai_agents", "wrapped"])
def test_a_providers_failure_is_not_the_agents(functions, name, monkeypatch):
    with model_server(lambda request: Failure(status, "No.")) as server:
        monkeypatch.setenv("BASE", server.arguments["api_base"])
        for status in (429, 503):
            assert ending_of(functions[name]) == "infrastructure_error", status
        status = 400
        assert ending_of(functions[name]) == "agent_error"
        status = 401
        with pytest.raises(InputError, match="key"):
            ending_of(functions[name])
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("BASE", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert ending_of(functions[name]) == "infrastructure_error"


def test_the_same_holds_in_a_process_of_its_own():
    with model_server(lambda request: Failure(status, "No.")) as server:
        flags = "python:failing.py:wrapped", "--agent-env", f"BASE={server.arguments['api_base']}"
        status = 429
        assert outcome(*flags)[1].reward is None
        status = 401
        assert run_agent(*flags, "--num-tasks", 1).refused("key")


@pytest.mark.parametrize(
    ("name", "ending"),
    [("reporting", "infrastructure_error"), ("exiting", "infrastructure_error"), ("buggy", "agent_error")],
)
def test_a_function_can_report_an_outage(functions, name, ending):
    assert ending_of(functions[name]) == outcome(f"python:failing.py:{name}")[0].ending == ending


@pytest.mark.parametrize("kind", ["cmd", "chat"])
def test_exit_status_75_is_an_outage(kind):
    episode, verdict = outcome(f"{kind}:" + python_command("print('no index'); raise SystemExit(75)"))
    assert verdict.reward is None and "no index" in episode.problem
