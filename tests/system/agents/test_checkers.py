"""The MCP project's own checkers, on each of the five servers."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agents import NPM_PATH, installed

SCENARIOS = ["server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"]
"""The others need the suite's own fixture tools, or optional features."""


@pytest.fixture(scope="module", params=["airline", "banking", "mock", "retail", "telecom"])
def url(request):
    installed("node")
    command = [sys.executable, "-m", f"servers.{request.param}", "--http", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield next(line.split()[-1] for line in server.stderr if line.startswith("agent tools:"))
        server.terminate()


def check(program, *arguments):
    env = {"PATH": NPM_PATH, "HOME": str(Path.cwd()), "NO_COLOR": "1"}
    return subprocess.run([installed(program), *arguments], env=env, capture_output=True, text=True, timeout=120)


def test_the_inspector_finds_every_schema_portable(url):
    finished = check("mcp-inspector", "--cli", url, "--transport", "http", "--method", "tools/list", "--strict")
    assert (finished.returncode, finished.stderr) == (0, ""), finished.stdout
    assert json.loads(finished.stdout)["tools"]


def test_the_conformance_scenarios_pass(url):
    summary = check("conformance", "server", "--url", url).stdout
    passed = re.findall(r"([\w-]+): [1-9]\d* passed, 0 failed", summary)
    assert set(passed) >= set(SCENARIOS), summary
