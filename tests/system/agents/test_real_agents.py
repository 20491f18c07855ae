"""Third-party agents as they are published, on official tasks. Only their model is scripted."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.agents import (
    NPM_FOLDER,
    NPM_PATH,
    installed,
    is_installed,
    one_episode,
    run_agent,
    speech,
    user_saying,
)
from tests.support.data import ROOT, official_suite, shared
from tests.support.model_apis import INPUT_TOKENS, OUTPUT_TOKENS, scripted_model
from tests.support.model_server import calls

FRAMEWORKS = {"openai_agents": "agents", "pydantic_ai": "pydantic_ai", "langchain": "langchain"}
PRESETS = ["codex", "claude", *filter(is_installed, ["gemini", "qwen", "opencode"])]
"""The last three take long to start, so only `.ci/agents DIR --all` installs them."""
MODELS = {"gemini": "gemini/gemini-2.5-pro", "claude": "anthropic/claude-sonnet-4-5"}

USER = ["--help, I must cancel Z7GOZK", "/help is no use. Yes, cancel it; mail me @home."]
"""A program could take these for a flag, a command of its own and a file."""
AGENT = ["I found it. Shall I cancel it?", "It is cancelled."]


def cancelling(reservation):
    failing_lookup = ("get_reservation_details", {"reservation_id": "NOSUCH"})
    lookup = ("get_reservation_details", {"reservation_id": "Z7GOZK"})
    return [failing_lookup, lookup, AGENT[0], ("cancel_reservation", {"reservation_id": reservation}), AGENT[1]]


def spec_of(name):
    if name in FRAMEWORKS:
        pytest.importorskip(FRAMEWORKS[name], reason="needs the `examples` extra")
        return f"python:{ROOT}/examples/{name}_agent.py:agent"
    if name == "typescript":
        installed("node")
        shutil.copy(ROOT / "examples/typescript_agent.mts", ".")
        Path("node_modules").symlink_to(NPM_FOLDER / "node_modules")
        return "cmd:node typescript_agent.mts"
    installed(name)
    return name


def play(name, script, user, server, task):
    spec = spec_of(name)
    with scripted_model(script) as model, user_saying(*user) as user_flags:
        env = [f"{key}={value}" for key, value in (model.env | {"PATH": NPM_PATH}).items()]
        flags = ["--data", shared("tau3"), "--task-ids", task, "--agent-llm", MODELS.get(name, "openai/scripted")]
        return *one_episode(spec, *flags, *user_flags, "--agent-env", *env, server=server), model.asked


@pytest.mark.parametrize("name", [*PRESETS, *FRAMEWORKS, "typescript"])
def test_an_agent_passes_an_airline_task_with_the_policy_and_our_tools_alone(name):
    episode, verdict, asked = play(name, cancelling("Z7GOZK"), USER, "airline", "19")
    assert (episode.ending, episode.problem, verdict.reward) == ("user_stop", None, 1)
    assert [call.error for call in episode.calls] == [True, False, False]
    assert speech(episode, "assistant") == AGENT
    used = episode.agent_usage
    assert (used.input_tokens, used.output_tokens) == (INPUT_TOKENS * len(asked), OUTPUT_TOKENS * len(asked))

    suite, last = official_suite("airline"), asked[-1]
    rule = json.dumps(max(suite.policy.splitlines(), key=len))[1:-1]
    assert rule in json.dumps(last.system())
    assert json.dumps(last.request).count(rule) == 1
    assert all(line in json.dumps(last.request) for line in USER)
    ours = (*suite.domain.tools("agent"), "mcp_resource", "mcp_resources", "mcp_resource_templates")
    assert [tool for tool in last.tools() if not tool.endswith(ours)] == []


@pytest.mark.parametrize("name", [*PRESETS, *FRAMEWORKS, "typescript"])
def test_an_agent_fails_when_its_model_cancels_the_wrong_reservation(name):
    episode, verdict, _ = play(name, cancelling("K1NW8N"), USER, "airline", "19")
    assert (episode.ending, verdict.reward) == ("user_stop", 0)
    assert "K1NW8N" in verdict.failures[0].reason


@pytest.mark.parametrize("name", [*PRESETS, *FRAMEWORKS])
def test_an_agent_whose_model_is_down_has_no_score(name):
    """Some agents go on trying for minutes, so they are given a limit."""
    spec = spec_of(name)
    with scripted_model(None) as model:
        env = [f"{key}={value}" for key, value in (model.env | {"PATH": NPM_PATH}).items()]
        flags = "--agent-llm", MODELS.get(name, "openai/scripted"), "--user", "scripted", "--agent-timeout", 45
        finished = run_agent(spec, *flags, "--num-tasks", 1, "--json", "--agent-env", *env)
    [episode] = finished.json["episodes"]
    assert (finished.status, episode["reward"], episode["ending"]) == (3, None, "infrastructure_error")
    assert "The scripted model is down" in episode["reason"]


def test_codex_and_the_user_each_do_their_part_of_a_telecom_task():
    refuel = ("refuel_data", {"customer_id": "C1001", "line_id": "L1002", "gb_amount": 2.0})
    script = ["Please turn mobile data on.", refuel, "I added 2 GB."]
    user = ["I have no data.", calls(("toggle_data", {})), "It is on. Add 2 GB, please."]
    task = "[mobile_data_issue]data_mode_off|data_usage_exceeded[PERSONA:None]"
    episode, verdict, asked = play("codex", script, user, "telecom", task)
    assert [(call.by, call.tool) for call in episode.calls] == [("user", "toggle_data"), ("agent", "refuel_data")]
    assert verdict.reward == 1
    assert "toggle_data" not in asked[-1].tools()
