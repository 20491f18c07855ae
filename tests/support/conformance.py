"""Plays the cases recorded from tau2-bench v1.0.1 through real MCP clients."""

import gzip
import json

import mcp

from evaluator.grading import grade
from servers.core import World
from servers.core.serving.backend import Backend
from servers.core.serving.endpoint import Endpoint
from servers.core.serving.protocol import endpoint_server
from servers.core.state.diff import diff, pointer
from tests.support.data import shared
from tests.support.play import episode_of


def by_table_and_key(world):
    """A World's changes as the cases write them, both sides together."""
    return {
        pointer(table, key): record for table, records in world.changes().items() for key, record in records.items()
    }


def read_cases(domain):
    with gzip.open(shared(f"conformance/{domain}/cases.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


async def check_cases(domain, suite, changes=by_table_and_key, mask=str):
    """Assert that every case holds. `mask` hides what is random in our outputs and records."""
    cases = read_cases(domain)
    failures = []
    for case in cases:
        try:
            await _check_case(suite, case, changes, mask)
        except AssertionError as error:
            failures.append(f"{case['id']}: {str(error)[:700]}")
    assert cases
    assert not failures, f"{len(failures)} of {len(cases)} cases fail:\n" + "\n".join(failures[:8])


async def _check_case(suite, case, changes, mask):
    task = suite.task(case["task_id"]) if case["task_id"] else None
    backend = Backend(World(suite, task))
    async with _client(backend, "agent") as agent, _client(backend, "user") as user:
        clients = {"agent": agent, "user": user}
        results = [await clients[step["by"]].call_tool(step["tool"], step["args"]) for step in case["steps"]]
    assert len(backend.world.calls) == len(results), "a tool crashed"
    for step, result, call in zip(case["steps"], results, backend.world.calls, strict=True):
        _check_step(step, mask(result.content[0].text), result.is_error, call.refused)
    found = json.loads(mask(json.dumps(changes(backend.world))))
    assert not list(diff(case["changes"]["agent"] | case["changes"]["user"], found))
    if case["verdict"]:
        assert outline(grade(suite, task, episode_of(backend.world, case["said"]))) == case["verdict"]


def _client(backend, party):
    return mcp.Client(endpoint_server(Endpoint(backend, party)), validate_tool_results=False)


def _check_step(step, text, error, refused):
    context = f"{step['tool']}({step['args']}) gave {text[:300]!r}, not {step['output'][:300]!r}"
    assert (error, refused) == (step["error"], step.get("refused", False)), context
    if step["match"] == "json":
        assert not list(diff(json.loads(step["output"]), json.loads(text))), context
    elif step["match"] == "text":
        assert text == step["output"], context
    else:
        assert [fact for fact in step["facts"] if fact not in text] == [], context


def outline(verdict):
    def passed(component):
        return [check.passed for check in verdict.checks if check.component == component]

    return {
        "db": all(passed("DB")),
        "env_assertions": passed("ENV_ASSERTION"),
        "actions": passed("ACTION"),
        "communicate": passed("COMMUNICATE"),
        "reward": verdict.reward,
    }


def check_tools(domain, suite):
    """Assert that each party is shown tau2-bench's tools, in its order and with its schemas."""
    recorded = json.loads(shared(f"conformance/{domain}/tools.json").read_text("utf-8"))
    for party in ("agent", "user"):
        assert [as_recorded(tool) for tool in World(suite).tools(party)] == recorded[party]


def as_recorded(tool):
    return {"name": tool.name, "kind": tool.kind, "mutates": tool.mutates, "parameters": _bare(tool.schema)}


def _bare(schema, names=False):
    """Without titles and descriptions. Under `properties`, those words are the names of arguments."""
    if isinstance(schema, list):
        return [_bare(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if names or key not in ("title", "description")}
    return {key: _bare(value, names=not names and key == "properties") for key, value in kept.items()}
