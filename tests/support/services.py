"""A service on loopback whose turns a test scripts, and a bare MCP client for it."""

import json
import socket
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from evaluator.storage.folder import RunFolder
from tests.support.cli import evaluator
from tests.support.model_server import model_server


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def call_tool(port, name, arguments=None, headers=None, meta=None):
    """The result of one call to the fixed URL."""
    params = {"name": name, "arguments": arguments or {}, **({"_meta": meta} if meta else {})}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode()
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream", **(headers or {})}
    with urllib.request.urlopen(urllib.request.Request(f"http://127.0.0.1:{port}/mcp", body, headers)) as answer:
        return json.load(answer)["result"]


def sse(*events):
    return "".join(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n" for event in events).encode()


def saved_run(agent, *flags, server="mock"):
    """How the command finished, and the episodes that it saved."""
    out = Path(mkdtemp(dir="."))
    finished = evaluator("run", "--server", server, "--agent", agent, "--out", out, "--json", *flags)
    return finished, [episode for episode, _ in RunFolder(out).episodes()] if any(out.iterdir()) else []


@contextmanager
def service(script, path="/chat/completions", listing=None):
    """`script` is as for `model_server`. The service has the `port` of its tools, and `run`, which tests it."""
    with model_server(script, listing) as server:
        server.port = free_port()
        server.run = lambda *flags, tasks=1: saved_run(
            server.url + path, "--mcp-at", server.port, "--num-tasks", tasks, *flags
        )
        yield server
