import json
import re
import threading

import anyio
import httpx2
import mcp
import pytest

from servers.core import Domain, Suite, World, tool
from servers.core.serving.backend import Backend, Result
from servers.core.serving.endpoint import Endpoint
from servers.core.serving.http import serve_http
from servers.core.serving.protocol import POLICY_URI
from tests.support.data import builtin_suite

pytestmark = pytest.mark.anyio
both_revisions = pytest.mark.parametrize(("mode", "year"), [("legacy", "2025"), ("auto", "2026")])
NEW_TASK = {"user_id": "user_1", "title": "Sweep"}


def endpoint(policy="Be kind."):
    return Endpoint(Backend(World(builtin_suite("mock"))), "agent", policy)


@both_revisions
async def test_http_gives_each_endpoint_its_own_policy_tools_and_world(mode, year):
    first, second = endpoint("first"), endpoint("second")
    async with serve_http() as http_server:
        with http_server.publish(first), http_server.publish(second) as url:
            async with mcp.Client(url, mode=mode) as client:
                assert client.protocol_version.startswith(year)
                assert client.instructions == "second"
                assert (await client.read_resource(POLICY_URI)).contents[0].text == "second"
                assert (await client.get_prompt("policy")).messages[0].content.text == "second"
                read_only = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
                assert (read_only["get_users"], read_only["create_task"]) == (True, False)
                assert not (await client.call_tool("create_task", NEW_TASK)).is_error
    assert (len(first.backend.world.calls), len(second.backend.world.calls)) == (0, 1)


@both_revisions
async def test_a_call_after_the_episode_gets_a_tool_error(mode, year):
    async with serve_http() as http_server:
        with http_server.publish(endpoint()) as url:
            pass
        async with mcp.Client(url, mode=mode) as client:
            result = await client.call_tool("get_users")
    assert result.is_error
    assert "has ended" in result.content[0].text


async def test_foreign_hosts_origins_and_guessed_addresses_are_refused():
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    async with serve_http() as http_server, httpx2.AsyncClient(headers={"Accept": "application/json"}) as http:
        with http_server.publish(endpoint()) as url:
            assert url.startswith("http://127.0.0.1:")
            assert (await http.post(url, json=ping)).status_code == 200
            assert (await http.post(url, json=ping, headers={"Host": "other.example"})).status_code == 421
            assert (await http.post(url, json=ping, headers={"Origin": "http://other.example"})).status_code == 403
            assert (await http.post(re.sub(r"[0-9a-f]{48}", "0" * 48, url), json=ping)).status_code == 404


async def test_eight_calls_at_once_are_each_atomic_and_logged_in_the_order_they_ran():
    served = endpoint()
    async with serve_http() as http_server:
        with http_server.publish(served) as url:
            async with mcp.Client(url) as client, anyio.create_task_group() as calls:
                for _ in range(8):
                    calls.start_soon(client.call_tool, "create_task", NEW_TASK)
    added = [
        change.path for call in served.backend.world.calls for change in call.changes if "/users/" not in change.path
    ]
    assert added == [f"/tasks/task_{n}" for n in range(2, 10)]


async def test_half_a_character_in_a_result_still_reaches_the_client():
    @tool("read")
    def unescape(world: World, text: str) -> str:
        return json.loads(text)

    world = World(Suite(Domain("echo", {}, [unescape]), {}, "", []))
    async with serve_http() as http_server:
        with http_server.publish(Endpoint(Backend(world), "agent")) as url:
            async with mcp.Client(url) as client:
                assert (await client.call_tool("unescape", {"text": r'"a\ud83d"'})).content[0].text == "a?"


@pytest.mark.parametrize("number", ["NaN", "-Infinity", "1e999"])
async def test_a_number_that_json_cannot_hold_is_read_as_null(number):
    params = {"name": "create_task", "arguments": NEW_TASK | {"description": ["x"]}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).replace('"x"', number)
    served, headers = endpoint(), dict.fromkeys(["Accept", "Content-Type"], "application/json")
    async with serve_http() as http_server, httpx2.AsyncClient(headers=headers) as http:
        with http_server.publish(served) as url:
            await http.post(url, content=body)
    assert [call.args["description"] for call in served.backend.world.calls] == [[None]]


async def test_any_number_of_worlds_can_be_in_a_slow_call_at_once():
    together = threading.Barrier(60, timeout=60)

    @tool("read", slow=True)
    def meet(world: World) -> str:
        together.wait()
        return "Met"

    suite, results = Suite(Domain("meeting", {}, [meet]), {}, "", []), []

    async def call():
        results.append(await Backend(World(suite)).call("agent", "meet", {}))

    async with anyio.create_task_group() as group:
        for _ in range(together.parties):
            group.start_soon(call)
    assert results == [Result("Met")] * together.parties
