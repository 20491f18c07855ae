"""The whole benchmark in one command, which is killed on the way."""

import json
import re
import subprocess
import sys
import threading
from itertools import groupby
from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.data import builtin_suite
from tests.support.model_server import MODEL, is_agents, model_server, opens_episode, says
from tests.support.runs import saved_lines
from tests.support.services import call_tool, service

MODELS = [MODEL, "openai/gpt-4.1-mini", "openai/gpt-4.1-nano"]


def test_three_models_on_four_domains_with_four_trials_survive_a_kill_and_end_with_the_table():
    halfway = threading.Event()

    def script(request):
        if len(server.requests) > 100:
            halfway.set()
        return says("I cannot help." if is_agents(request) else "Hello." if opens_episode(request) else "###STOP###")

    with model_server(script) as server:
        command = ["run", "--server", "all", "--agent-llm", *MODELS, "--user-llm", MODEL, "--num-trials", "4"]
        command += ["--num-tasks", "2", "--agent-llm-args", json.dumps(server.arguments), "--out", "sweep", "--resume"]
        with subprocess.Popen([sys.executable, "-m", "evaluator", *command]) as process:
            while process.poll() is None and not halfway.wait(0.1):
                pass
            process.kill()
        folders = [path.parent for path in Path("sweep").glob("*/*/run.json")]
        before = {folder: [line for line in saved_lines(folder) if line.endswith(b"\n")] for folder in folders}
        assert len(folders) == 12 and 0 < sum(map(len, before.values())) < 96
        assert evaluator("grade", "sweep").status == 3
        finished = evaluator(*command)
    assert finished.status == 0, finished.err
    for folder, kept in before.items():
        lines = saved_lines(folder)
        assert lines[: len(kept)] == kept and len({json.loads(line)["id"] for line in lines}) == len(lines) == 8
    for measure in ("pass^1", "pass^4", "strict", "cost per task", "median turn"):
        heading = rf"^{re.escape(measure)} +airline +retail +telecom +banking +mean\n"
        assert re.search(heading + "".join(rf"{model} +[^- ].*\n" for model in MODELS), finished.out, re.MULTILINE)
    costs = [row["cost_per_task"] for row in evaluator("grade", "sweep", "--json").json["overall"]]
    assert costs == pytest.approx([2.8e-4, 5.6e-5, 1.4e-5])


def test_a_fixed_url_holds_across_the_domains_which_are_played_one_after_another():
    known, look_ups = [], ["get_users", "list_all_product_types"]

    def script(request):
        tool = look_ups[request["messages"][0]["content"].count(builtin_suite("retail").policy)]
        known.append(not call_tool(bot.port, tool)["isError"] and tool)
        return says("I cannot help.")

    with service(script) as bot:
        flags = "--agent", f"{bot.url}/chat/completions", "--mcp-at", bot.port, "--num-tasks", 2
        finished = evaluator("run", "--server", "mock", "retail", *flags, "--out", "sweep", "--json")
    assert finished.json["graded"] == 4, finished.err
    assert [tools for tools, _ in groupby(known)] == look_ups
