"""Describing a server in a TOML file, and letting scripted agents loose on it."""

import json
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from evaluator.storage.folder import RunFolder
from tests.support import desk
from tests.support.agents import user_saying
from tests.support.cli import evaluator
from tests.support.model_server import MODEL, calls, model_server, says

DESK = shlex.join([sys.executable, "-S", "-I", desk.__file__])
OFFICE = """
CREATE TABLE rooms (id INTEGER PRIMARY KEY, name TEXT, open INTEGER DEFAULT 1, closed_at TEXT, seen_at TEXT);
INSERT INTO rooms (id, name, seen_at) VALUES (101, 'Oak', '2020-01-01 00:00:00'), (102, 'Elm', '2020-01-01 00:00:00');
CREATE TABLE bookings (id INTEGER PRIMARY KEY, room_id INTEGER, who TEXT, made_at TEXT DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE guests (booking INTEGER REFERENCES bookings, name TEXT, bags INTEGER);
CREATE TABLE tickets (id TEXT PRIMARY KEY DEFAULT (lower(hex(randomblob(8)))), about TEXT, parent_id TEXT);
CREATE TABLE audit_log (entry TEXT);
"""


def make_database(script=OFFICE, path="seed.db"):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def sql(text, tool="sql"):
    return tool, {"sql": text}


def task(*actions, **fields):
    steps = {"actions": [{"name": name, "arguments": arguments} for name, arguments in actions]} if actions else {}
    return {"task_id": "t", "instruction": "Ask for it.", **steps, **fields}


def describe(*tasks, **keys):
    """Write `own.toml` and its tasks. Without other keys, it is the desk server over `seed.db`."""
    Path("tasks.json").write_text(json.dumps(tasks))
    keys = {"command": f"{DESK} {{state}}", "state": "seed.db", "tasks": "tasks.json"} | keys
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items() if value and key != "env"]
    lines += [f"env.{name} = {json.dumps(value)}" for name, value in keys.get("env", {}).items()]
    Path("own.toml").write_text("\n".join(lines) + "\n")
    return "own.toml"


def run_agents(*agents, flags=()):
    """One trial for each agent, which is a list of calls. A call may be a function of the latest tool result."""
    waiting, steps = list(agents), []

    def script(request):
        last = request["messages"][-1]
        if last["role"] == "user":
            steps[:] = waiting.pop(0)
        if not steps:
            return says("Done.")
        step = steps.pop(0)
        return calls(step(last["content"]) if callable(step) else step)

    with model_server(script) as model, user_saying("Yes, please do it.") as user:
        agent = ["--agent", f"llm:{MODEL}", "--agent-llm-args", model.arguments]
        trials = ["--num-trials", len(agents), "--max-concurrency", 1]
        return evaluator("run", "--server", "own.toml", "--out", "run", *agent, *user, *trials, *flags)


def verdicts(*agents):
    finished = run_agents(*agents)
    assert finished.status == 0, finished.err + finished.out
    return [verdict for _, verdict in RunFolder(Path("run")).episodes()]


def causes(found):
    return [verdict.cause or verdict.error for verdict in found]
