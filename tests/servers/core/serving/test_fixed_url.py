"""Clients that stay connected to one URL while the episodes behind it change."""

import anyio
import httpx
import mcp
import pytest

from servers.core import World
from servers.core.serving.backend import Backend
from servers.core.serving.endpoint import Endpoint
from servers.core.serving.fixed_url import serve_fixed_url
from servers.core.serving.routing import Route, new_session
from tests.support.data import builtin_suite

pytestmark = pytest.mark.anyio
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def endpoint(domain):
    return Endpoint(Backend(World(builtin_suite(domain))), "agent", f"the policy of {domain}")


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_connects_first_and_stays_across_episodes(mode):
    async with serve_fixed_url("127.0.0.1", 0, endpoint("mock")) as fixed, mcp.Client(fixed.url, mode=mode) as client:
        assert client.instructions == "the policy of mock" and "get_users" in await names(client)
        for episode in endpoint("mock"), endpoint("mock"):
            refused = await client.call_tool("get_users")
            assert refused.is_error and "No episode is under way" in refused.content[0].text
            with fixed.router.open(new_session(), Route(episode, [])):
                assert not (await client.call_tool("get_users")).is_error
            assert len(episode.backend.calls) == 1


async def test_a_client_of_the_2026_revision_hears_of_new_tools():
    async with (
        serve_fixed_url("127.0.0.1", 0, endpoint("mock")) as fixed,
        mcp.Client(fixed.url) as client,
        client.listen(tools_list_changed=True) as changes,
    ):
        fixed.show(endpoint("airline"))
        with anyio.fail_after(60):
            await anext(changes)
        assert "book_reservation" in await names(client)


async def test_a_client_of_a_2025_revision_hears_of_new_tools():
    heard, domains = anyio.Event(), [endpoint("mock"), endpoint("airline")]

    async def hear(message):
        if getattr(message, "method", None) == "notifications/tools/list_changed":
            heard.set()

    async with (
        serve_fixed_url("127.0.0.1", 0, domains[0]) as fixed,
        mcp.Client(fixed.url, mode="legacy", message_handler=hear) as client,
    ):
        assert client.server_capabilities.tools.list_changed
        with anyio.fail_after(60):
            while not heard.is_set():  # it opens its stream in the background
                domains.reverse()
                fixed.show(domains[0])
                await anyio.sleep(0.05)


async def test_a_call_from_an_outdated_list_is_reported_as_a_fault_of_the_set_up():
    airline, problems = endpoint("airline"), []
    airline.backend.listener.on_crash = problems.append
    async with serve_fixed_url("127.0.0.1", 0, endpoint("mock")) as fixed, mcp.Client(fixed.url) as client:
        await names(client)
        with fixed.router.open(new_session(), Route(airline, [])):
            await client.call_tool("made_up")
            assert not problems
            await client.call_tool("get_users")
    assert "list of tools of an earlier episode" in problems[0]


@pytest.mark.parametrize(
    ("token", "headers", "status"),
    [
        (None, {}, 200),
        (None, {"Host": "elsewhere.test"}, 421),
        ("right", {}, 401),
        ("right", {"Authorization": "Bearer wrong"}, 401),
        ("right", {"Authorization": "Bearer right", "Host": "elsewhere.test"}, 200),
    ],
)
async def test_who_may_connect(token, headers, status):
    headers = {"Accept": "application/json, text/event-stream", **headers}
    async with serve_fixed_url("127.0.0.1", 0, endpoint("mock"), token) as fixed, httpx.AsyncClient() as http:
        assert (await http.post(fixed.url, json=LIST, headers=headers)).status_code == status
        async with http.stream("GET", fixed.url, headers=headers) as stream:
            assert stream.status_code == status
