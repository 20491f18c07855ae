"""`--mcp-at` with agents that are no services."""

import sys
import threading

import anyio
import mcp
import pytest

from servers.core.serving.fixed_url import serve_fixed_url
from servers.core.serving.routing import Route, new_session
from tests.servers.core.serving.test_fixed_url import endpoint, names
from tests.support.agents import python_command, solution
from tests.support.services import call_tool, free_port, saved_run

CALLING = """
import json, sys, urllib.request
headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_users"}}).encode()
urllib.request.urlopen(urllib.request.Request(sys.argv[1], body, headers))
"""


def test_a_program_may_have_the_url_written_in():
    port = free_port()
    agent = f"cmd:{python_command(CALLING, f'http://127.0.0.1:{port}/mcp')}"
    _, episodes = saved_run(agent, "--mcp-at", port, "--num-tasks", 3)
    assert [len(episode.calls) for episode in episodes] == [1, 1, 1]


def test_a_desktop_app_goes_from_episode_to_episode_and_its_late_calls_are_refused():
    port, late = free_port(), []

    def app():
        for _ in range(2):
            while True:
                try:
                    call_tool(port, "start_conversation")
                    break
                except OSError:
                    threading.Event().wait(0.05)
            call_tool(port, "get_users")
            while "###STOP###" not in str(call_tool(port, "send_message_to_user", {"message": "Done."})):
                pass
            if not late:
                late.extend([call_tool(port, *solution()[-1]), call_tool(port, "end_conversation")])

    threading.Thread(target=app, daemon=True).start()
    finished, episodes = saved_run("external", "--mcp-at", port, "--num-tasks", 2, "--agent-timeout", 60)
    assert f"is waiting at http://127.0.0.1:{port}/mcp" in finished.err and late[0]["isError"]
    assert [(episode.ending, len(episode.calls), episode.changes) for episode in episodes] == [("user_stop", 1, {})] * 2


@pytest.mark.anyio
async def test_the_bridge_sends_the_token_and_follows_the_tools_from_run_to_run():
    port, token, heard = free_port(), "a-long-token", []
    arguments = ["-m", "evaluator", "bridge", f"http://127.0.0.1:{port}/mcp"]
    command = mcp.StdioServerParameters(command=sys.executable, args=arguments, env={"TAU_MCP_TOKEN": token})
    connected, ended = anyio.Event(), anyio.Event()

    async def hear(message):
        heard.append(message.method)

    async def first_run(task_status):
        async with serve_fixed_url("127.0.0.1", port, endpoint("mock"), token):
            task_status.started()
            await connected.wait()
        ended.set()

    async with anyio.create_task_group() as tasks:
        await tasks.start(first_run)
        async with mcp.Client(command, mode="legacy", message_handler=hear) as app:
            assert "get_users" in await names(app)
            connected.set()
            await ended.wait()
            heard.clear()
            async with serve_fixed_url("127.0.0.1", port, airline := endpoint("airline"), token) as fixed:
                with anyio.fail_after(60), fixed.router.open(new_session(), Route(airline, [])):
                    while "notifications/tools/list_changed" not in heard:
                        await anyio.sleep(0.05)
                    assert "book_reservation" in await names(app)
                    assert not (await app.call_tool("list_all_airports")).is_error


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_bridge_waits_for_the_first_run(mode):
    port, announced = free_port(), anyio.Event()
    arguments = ["-m", "evaluator", "bridge", f"http://127.0.0.1:{port}/mcp"]
    command = mcp.StdioServerParameters(command=sys.executable, args=arguments)

    async def hear(message):
        announced.set()

    async with mcp.Client(command, mode=mode, message_handler=hear) as app:
        assert not await names(app)
        with pytest.raises(mcp.MCPError, match="no run answers"):
            await app.call_tool("get_users")
        async with serve_fixed_url("127.0.0.1", port, mock := endpoint("mock")) as fixed:
            with anyio.fail_after(60), fixed.router.open(new_session(), Route(mock, [])):
                if mode == "legacy":
                    await announced.wait()
                while "get_users" not in await names(app):
                    await anyio.sleep(0.05)
                assert not (await app.call_tool("get_users")).is_error
