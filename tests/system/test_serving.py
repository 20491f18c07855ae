"""A server in a process of its own."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import mcp
import pytest

from tests.support.cli import evaluator
from tests.support.data import builtin_suite

pytestmark = pytest.mark.anyio


both_revisions = pytest.mark.parametrize(("mode", "year"), [("legacy", "2025"), ("auto", "2026")])


@both_revisions
async def test_a_server_alone_on_stdio_writes_a_folder_that_grade_reads(tmp_path, mode, year):
    task = next(task for task in builtin_suite("airline").tasks if not task.criteria.communicate_info)
    arguments = ["-m", "servers.airline", "--task", task.id, "--out", str(tmp_path / "log")]
    async with mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=arguments), mode=mode) as client:
        assert client.protocol_version.startswith(year)
        assert client.instructions == builtin_suite("airline").policy
        assert evaluator("grade", tmp_path / "log", "--json").json["pass_hat_k"] == {"1": 0}
        for action in task.actions:
            await client.call_tool(action.name, action.arguments)
    assert evaluator("grade", tmp_path / "log", "--json").json["pass_hat_k"] == {"1": 1}


def test_ctrl_c_ends_a_server_on_stdio_whose_input_is_still_open():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "servers.mock"], text=True, **pipes) as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        server.send_signal(signal.SIGINT)
        server.wait(30)
        assert server.stderr.read() == ""


async def test_serve_can_give_both_parties_a_url_on_one_world():
    command = [sys.executable, "-m", "evaluator", "serve", "--server", "mock", "--side", "both", "--http", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            names = {}
            for party, _, url in (server.stderr.readline().split() for _ in range(2)):
                async with mcp.Client(url) as client:
                    names[party] = [tool.name for tool in (await client.list_tools()).tools]
        finally:
            server.terminate()
    assert names["user"] == ["check_notifications", "dismiss_notification"]
    assert "create_task" in names["agent"]
    assert not set(names["agent"]) & set(names["user"])


def test_a_folder_that_vanishes_is_one_error_which_the_client_hears_too():
    command = [sys.executable, "-m", "servers.mock", "--out", "out"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as server:

        def ask(method, **params):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
        shutil.rmtree("out")
        results = [ask("tools/call", name="get_users") for _ in range(2)]
        said = server.communicate(timeout=30)[1]
    assert all(result["isError"] and "was deleted" in result["content"][0]["text"] for result in results)
    assert (server.returncode, len(said.splitlines())) == (2, 1), said


async def test_the_export_of_a_world_that_was_served_alone_keeps_its_calls():
    task = next(task for task in builtin_suite("mock").tasks if not task.criteria.communicate_info)
    arguments = ["-m", "servers.mock", "--task", task.id, "--out", str(Path("log").resolve())]
    async with mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=arguments)) as client:
        for action in task.actions:
            await client.call_tool(action.name, action.arguments)
    evaluator("export", "log", "--out", "file.json")
    assert evaluator("grade", "file.json", "--json").json["pass_hat_k"] == {"1": 1}
