"""Agents that somebody else starts, and people at the terminal."""

import json
import re
import socket
import subprocess
import sys
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

import anyio
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from client.agents.talk import OVER
from evaluator.storage.folder import RunFolder
from tests.support.agents import run_agent, solution, speech, start_run
from tests.support.cli import evaluator
from tests.support.data import builtin_suite

pytestmark = pytest.mark.anyio


@contextmanager
def waiting(count, *flags):
    """The run, and the URLs that it prints."""
    with start_run("--agent", "external", "--user", "reference", "--max-concurrency", count, *flags) as run:
        try:
            configs = (json.loads(line.partition(":")[2]) for line in run.stderr if line.startswith("  config:"))
            yield run, [next(configs)["mcpServers"]["tau"]["url"] for _ in range(count)]
        finally:
            run.kill()


def saved(run):
    run.communicate(timeout=60)
    return list(RunFolder(Path("run")).episodes())


async def text(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


async def test_fifty_episodes_at_once_stay_apart():
    async def work(client, number):
        await text(client, "start_conversation")
        await text(client, "create_task", user_id="user_1", title=f"mine {number}")

    async def finish(client, number):
        assert await text(client, "send_message_to_user", message=f"mine {number}") == OVER
        await text(client, "end_conversation")

    with waiting(50, "--server", "mock", "--num-tasks", 1, "--num-trials", 50) as (run, urls):
        async with httpx2.AsyncClient(timeout=60) as http, AsyncExitStack() as stack:
            connections = [mcp.Client(streamable_http_client(url, http_client=http)) for url in urls]
            clients = [await stack.enter_async_context(connection) for connection in connections]
            async with anyio.create_task_group() as agents:
                for number, client in enumerate(clients):
                    agents.start_soon(work, client, number)
            await finish(clients[0], 0)
            late = await clients[0].call_tool("create_task", {"user_id": "user_1", "title": "mine 0"})
            assert late.is_error and "has ended" in late.content[0].text
            async with anyio.create_task_group() as agents:
                for number, client in list(enumerate(clients))[1:]:
                    agents.start_soon(finish, client, number)
        episodes = [episode for episode, _ in saved(run)]
    marks = [set(re.findall(r"mine \d+", episode.model_dump_json())) for episode in episodes]
    assert sorted(map(list, marks)) == sorted([f"mine {number}"] for number in range(50))
    assert {(episode.ending, len(episode.calls)) for episode in episodes} == {("user_stop", 1)}


async def test_nothing_at_an_agents_url_shows_the_users_side_or_the_answers():
    task = builtin_suite("mock").tasks[3].model_dump(mode="json", exclude_none=True)
    task["user_scenario"] = {"instructions": "PLANTED in the instructions"}
    task["evaluation_criteria"]["actions"][1]["arguments"]["title"] = "PLANTED in the actions"
    Path("tasks.json").write_text(json.dumps([task]))
    with waiting(1, "--server", "mock", "--suite", "tasks.json") as (_, [url]):
        async with mcp.Client(url) as client, httpx2.AsyncClient() as http:
            tools, resources, prompts = (
                await client.list_tools(),
                await client.list_resources(),
                await client.list_prompts(),
            )
            seen = [client.instructions, tools, resources, prompts, await client.list_resource_templates()]
            seen += [await client.read_resource(str(resource.uri)) for resource in resources.resources]
            seen += [await client.get_prompt(prompt.name) for prompt in prompts.prompts]
            seen += [await text(client, name) for name in ("start_conversation", "get_users")]
            for name in ("check_notifications", "reset"):
                assert (await client.call_tool(name)).is_error
            for other in (url.removesuffix("/mcp"), url.replace("/mcp", "/reset"), url.partition("/episodes")[0]):
                assert (await http.get(other)).status_code == 404
    assert "PLANTED" not in str(seen)
    talking = ["start_conversation", "send_message_to_user", "end_conversation"]
    assert [tool.name for tool in tools.tools] == [*builtin_suite("mock").domain.tools("agent"), *talking]


async def test_the_bridge_offers_an_episode_over_stdio():
    with waiting(1, "--server", "mock", "--num-tasks", 1) as (run, [url]):
        command = {"command": sys.executable, "args": ["-m", "evaluator", "bridge"], "env": {"TAU_MCP_URL": url}}
        async with mcp.Client(mcp.StdioServerParameters(**command)) as client:
            policy = (await client.read_resource("tau://policy")).contents[0].text
            assert policy == client.instructions == builtin_suite("mock").policy
            assert (await client.call_tool("create_task")).is_error
            astray = await anyio.to_thread.run_sync(evaluator, "bridge", url.replace("/mcp", "/none"))
            assert astray.refused("no episode answers")
            for call in [("start_conversation", {}), *solution()]:
                await client.call_tool(*call)
            assert await text(client, "send_message_to_user", message="Done.") == OVER
        assert saved(run)[0][1].reward == 1


async def test_a_public_url_is_printed_and_accepted():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    public = "https://tau.example"
    with waiting(1, "--server", "mock", "--listen", port, "--public-url", public) as (_, [url]):
        local, ping = url.replace(public, f"http://127.0.0.1:{port}"), {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        assert local != url
        async with httpx2.AsyncClient(headers={"Accept": "application/json"}) as http:
            assert (await http.post(local, json=ping, headers={"Host": "tau.example"})).status_code == 200
            assert (await http.post(local, json=ping, headers={"Host": "other.example"})).status_code == 421


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--listen", "0.0.0.0:8765"], "needs --public-url"),
        (["--listen", "everywhere"], "HOST:PORT"),
        (["--public-url", "https://tau.example"], "needs --listen"),
        (["--listen", "8765", "--public-url", "tau.example/x"], "no path"),
    ],
)
def test_an_address_that_cannot_work_is_refused(flags, words):
    assert run_agent("external", *flags).refused(words)


def typing(lines, *flags):
    with start_run("--server", "mock", *flags, stdin=subprocess.PIPE) as run:
        out, shown = run.communicate("".join(f"{line}\n" for line in lines), timeout=60)
    assert json.loads(out)["graded"] == 1
    return *next(RunFolder(Path("run")).episodes()), shown


def test_a_person_plays_the_agent():
    calls = [f"/{name} {json.dumps(arguments)}" for name, arguments in solution()]
    slips = ["", "/get_user", "/get_users {", "/get_users []"]
    episode, verdict, shown = typing(
        ["/tools", *slips, *calls, "Done."], "--agent", "human", "--user", "reference", "--num-tasks", 1
    )
    assert (verdict.reward, len(episode.calls), speech(episode, "assistant")) == (1, len(calls), ["Done."])
    expected = [builtin_suite("mock").policy, "user: Hello.", "/create_task {", "unknown tool", "JSON", "result: "]
    assert [words for words in expected if words not in shown] == []
    assert "dismiss_notification {" not in shown


def test_a_person_plays_the_user_with_its_tools():
    lines = ["/check_notifications", "Help me.", "/quit"]
    episode, _, shown = typing(lines, "--agent", "noop", "--user", "human", "--task-ids", 3)
    assert (episode.ending, episode.calls[0].by, speech(episode, "user")) == ("user_stop", "user", ["Help me."])
    assert "An unread notification nags you" in shown and "agent: I am sorry" in shown
