"""Pairs of a passed and a failed continuation of one conversation, in TRL's conversational layout with a prompt.

The two of a pair may lie far apart, even in different runs, so episodes wait in a temporary database on disk.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from evaluator.formats.datasets.examples import Example, Examples
from servers.core.episode import FINISHED
from servers.core.errors import InputError

_AGENTS_ENDINGS = FINISHED | {"max_steps", "too_many_errors"}
_TABLES = """
    CREATE TABLE episodes (id INTEGER PRIMARY KEY, digest BLOB, passed INTEGER, record TEXT, UNIQUE (digest, passed));
    CREATE TABLE replies (episode INTEGER, position INTEGER, passed INTEGER, before BLOB, after BLOB);
    CREATE INDEX of_episode ON replies (episode, position);
    CREATE UNIQUE INDEX of_passes ON replies (before, after) WHERE passed;
"""
"""`before` and `after` are digests of the conversation without and with one reply of the agent's."""
_LATEST_PARTING = """
    SELECT failure.position, record FROM replies AS failure
    JOIN replies AS pass ON pass.passed AND pass.before = failure.before AND pass.after != failure.after
    JOIN episodes ON episodes.id = pass.episode
    WHERE failure.episode = ? ORDER BY failure.position DESC LIMIT 1
"""
_UNPAIRED = "that failed, but did not part from a clean pass at a reply of the agent's; forks of one opening do"


def preference_lines(examples: Examples) -> Iterator[str]:
    """Each distinct failure is paired with the clean pass that it parts from last, at a reply of the agent's."""
    try:
        with closing(sqlite3.connect("")) as waiting:
            waiting.executescript(_TABLES)
            for example in examples:
                if reason := _unfit(example) or _keep(waiting, example):
                    examples.left_out[reason] += 1
            for failure, record in waiting.execute("SELECT id, record FROM episodes WHERE NOT passed ORDER BY id"):
                if parting := waiting.execute(_LATEST_PARTING, [failure]).fetchone():
                    yield json.dumps(_pair(json.loads(parting[1]), json.loads(record), parting[0])) + "\n"
                else:
                    examples.left_out[_UNPAIRED] += 1
    except sqlite3.OperationalError as error:
        raise InputError(f"the temporary file of the pairs cannot be written: {error}; set TMPDIR") from None


def _unfit(example: Example) -> str | None:
    verdict = example.verdict
    if example.passed:
        return example.flaw
    if verdict.reward or verdict.strict:
        return "on which `reward` and `strict` differ"
    if verdict.simulator_faults or verdict.cause == "simulator_fault" or example.episode.ending == "user_error":
        return "that failed after a fault of the simulated user"
    return None if example.episode.ending in _AGENTS_ENDINGS else "that crashed, or ran out of time or context"


def _keep(waiting: sqlite3.Connection, example: Example) -> str | None:
    """Gives the reason, if it was not kept. Only episodes of the same task, under the same stress, share a digest."""
    digests, passed = example.digests(example.about, example.task.scenario_text), example.passed
    record = {
        "about": example.about,
        "id": example.episode.id,
        "cause": example.verdict.cause,
        "messages": [_for_templates(message) for message in example.messages],
        "tools": example.tools,
    }
    row = [digests[-1], passed, json.dumps(record)]
    added = waiting.execute("INSERT OR IGNORE INTO episodes (digest, passed, record) VALUES (?, ?, ?)", row)
    if not added.rowcount:
        return "that repeated another"
    positions = [n for n, message in enumerate(example.messages) if message["role"] == "assistant"]
    replies = [(added.lastrowid, n, passed, digests[n - 1], digests[n]) for n in positions]
    waiting.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?)", replies)
    return None


def _for_templates(message: dict[str, Any]) -> dict[str, Any]:
    """Chat templates want text as the content, and a call's arguments as an object."""
    plain = {name: value for name, value in message.items() if name in ("role", "tool_call_id", "reasoning_content")}
    plain["content"] = message["content"] or ""
    for call in message.get("tool_calls", ()):
        function = call["function"] | {"arguments": json.loads(call["function"]["arguments"])}
        plain.setdefault("tool_calls", []).append({"id": call["id"], "type": "function", "function": function})
    return plain


def _pair(passed: dict[str, Any], failed: dict[str, Any], position: int) -> dict[str, Any]:
    return {
        **passed["about"],
        "chosen_id": passed["id"],
        "rejected_id": failed["id"],
        "cause": failed["cause"],
        "prompt": passed["messages"][:position],
        "chosen": _to_last_reply(passed["messages"][position:]),
        "rejected": _to_last_reply(failed["messages"][position:]),
        "tools": passed["tools"],
    }


def _to_last_reply(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    while messages[-1]["role"] != "assistant":
        messages.pop()
    return messages
