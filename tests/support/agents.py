"""Running one episode of an outside agent, against a user who says given lines."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

import pytest

from evaluator.storage.folder import RunFolder
from tests.support.cli import evaluator
from tests.support.data import ROOT, builtin_suite
from tests.support.model_server import MODEL, model_server, says

PROGRAMS = ROOT / "tests/system/agents/programs"
NPM_FOLDER = Path(os.environ.get("TAU_MCP_TEST_AGENTS", "/nonexistent")).absolute()
"""Where `.ci/agents` installed. A copy elsewhere on the machine is never used."""
NPM_PATH = f"{NPM_FOLDER}/node_modules/.bin:/usr/bin:/bin"


def is_installed(program):
    return (NPM_FOLDER / "node_modules/.bin" / program).exists()


def installed(program):
    if not is_installed(program):
        pytest.skip(f"needs {program}: run `.ci/agents DIR`, and name DIR in TAU_MCP_TEST_AGENTS")
    return str(NPM_FOLDER / "node_modules/.bin" / program)


@contextmanager
def user_saying(*lines):
    """The flags for a simulated user who gives these replies, each a text or a model's message, and then stops."""
    replies = [says(line) if isinstance(line, str) else line for line in (*lines, "###STOP###")]

    def script(request):
        return replies[sum(message["role"] == "assistant" for message in request["messages"])]

    with model_server(script) as server:
        yield ["--user", f"llm:{MODEL}", "--user-llm-args", json.dumps(server.arguments), "--judge", "none"]


def one_episode(agent, *flags, server="mock"):
    """The saved episode and verdict of the first task."""
    out = Path(mkdtemp(dir="."))
    finished = evaluator("run", "--server", server, "--num-tasks", 1, "--agent", agent, "--out", out, *flags)
    assert finished.status == (3 if "every episode crashed" in finished.err else 0), finished.out + finished.err
    (saved,) = RunFolder(out).episodes()
    return saved


def speech(episode, role):
    """Without the greeting and the stop."""
    return [m.content for m in episode.messages[1:] if m.role == role and m.content and m.content != "###STOP###"]


def solution():
    """The calls that pass the first task of the built-in mock suite."""
    return [[action.name, action.arguments] for action in builtin_suite("mock").tasks[0].actions]


def python_command(code, *arguments):
    return shlex.join([sys.executable, "-S", "-c", code, *arguments])


def printed(episode):
    """The JSON that the agent wrote on standard output."""
    return json.loads(episode.agent_output.splitlines()[1])


def run_agent(agent, *flags):
    return evaluator("run", "--server", "mock", "--agent", agent, *flags)


def start_run(*flags, **streams):
    """`evaluator run` in a process of its own."""
    command = [sys.executable, "-m", "evaluator", "run", "--json", "--out", "run", *map(str, flags)]
    return subprocess.Popen(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **streams)
