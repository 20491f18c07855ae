"""An MCP server over stdio for the standard library alone, so that it starts at once: python desk.py DATABASE."""

import json
import os
import signal
import sqlite3
import sys
import time
from pathlib import Path

ANYTHING = {"type": "object"}
SQL = {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]}
TOOLS = [
    {"name": "sql", "description": "Run SQL.", "inputSchema": SQL},
    {
        "name": "show",
        "title": "Show",
        "inputSchema": ANYTHING,
        "outputSchema": ANYTHING,
        "annotations": {"readOnlyHint": True, "idempotentHint": True},
        "_meta": {"team": "desk"},
    },
    *({"name": name, "inputSchema": ANYTHING} for name in ("refuse", "die", "hang")),
]
SHOWN = {
    "content": [
        {"type": "text", "text": "A plan", "annotations": {"priority": 0.5}},
        {"type": "image", "data": "aGk=", "mimeType": "image/png"},
        {"type": "audio", "data": "aGk=", "mimeType": "audio/wav"},
        {"type": "resource", "resource": {"uri": "desk://note", "text": "A note"}},
        {"type": "resource_link", "uri": "desk://plan", "name": "plan"},
    ],
    "structuredContent": {"floors": 2},
}


def call(name, arguments):
    if name == "die":
        sys.exit("the desk is on fire")
    if name == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        Path("hung.pid").write_text(str(os.getpid()))
        time.sleep(600)
    if name == "refuse":
        return {"error": {"code": -32602, "message": "Not today", "data": {"why": "closed"}}}
    if name == "show":
        return {"result": SHOWN}
    try:
        rows = [database.execute(statement).fetchall() for statement in arguments["sql"].split(";")]
    except sqlite3.Error as error:
        return {"result": {"content": [{"type": "text", "text": str(error)}], "isError": True}}
    return {"result": {"content": [{"type": "text", "text": json.dumps(rows[-1])}]}}


def answer(method, params):
    if method == "initialize":
        about = {"serverInfo": {"name": "desk", "version": "1"}, "instructions": "Be kind."}
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, **about}}
    if method == "tools/list":
        page = int(params.get("cursor") or 0)
        return {"result": {"tools": TOOLS[page : page + 2]} | ({"nextCursor": str(page + 2)} if page < 3 else {})}
    return call(params["name"], params.get("arguments"))


if __name__ == "__main__":
    database = sqlite3.connect(sys.argv[1], isolation_level=None)
    print("desk is starting", flush=True)
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            reply = answer(request["method"], request.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
