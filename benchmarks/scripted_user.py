"""The scripted user's replies to real agents' messages, to be read and labelled, and the share labelled sensible.

Run it from the repository's root: python -m benchmarks.scripted_user RECORDINGS DATA [--show]

RECORDINGS is a folder of tau2-bench results files (`*.json.gz`). Conversations at even positions in a file are for
development, and those at odd positions are held out. Each sampled turn is put to the user after the recorded
conversation up to there, with the phone or other tools in the state that the recording had reached. The labels
are a model's. A reply with no label counts as not sensible, so tuning the rules on the sample cannot raise the share.
"""

import json
from argparse import ArgumentParser
from hashlib import sha256
from importlib import import_module
from math import sqrt
from pathlib import Path
from random import Random

import anyio

from client.participant import PartyContext
from client.participants.scripted.scripted import next_move
from client.participants.scripted.toolbox import Toolbox
from client.participants.scripted.unscripted import script_from
from servers.core import SuiteOptions, Task, World, load_suite
from servers.core.io.files import read_json
from servers.core.message import Message
from servers.core.serving.backend import Backend
from servers.core.serving.endpoint import Endpoint

LABELS = Path(__file__).with_name("scripted_user_labels.json")
PER_DOMAIN = 50
SEED = 2025


def sample(folder, held_out, draw):
    """As many turns from each domain: the agent's speech, after its greeting, that the recorded user answered."""
    turns = {}
    for path in sorted(folder.glob("*.json.gz")):
        run = read_json(path)
        tasks = {task["id"]: task for task in run["tasks"]}
        for number, simulation in list(enumerate(run["simulations"]))[held_out::2]:
            messages = simulation["messages"]
            for at, message in list(enumerate(messages))[1:-1]:
                if message["role"] == "assistant" and message["content"] and not message.get("tool_calls"):
                    turn = f"{path.name}:{number}:{at}", tasks[simulation["task_id"]], messages[: at + 1]
                    turns.setdefault(run["info"]["environment_info"]["domain_name"].split("-")[0], []).append(turn)
    drawn = {domain: [] for domain in turns}
    for _ in range(draw):
        turns = {domain: [turn for turn in found if turn not in drawn[domain]] for domain, found in turns.items()}
        drawn = {domain: Random(SEED).sample(found, PER_DOMAIN) for domain, found in turns.items()}
    return drawn


async def answer(suite, task, messages):
    """The calls that the user makes, and what it then says."""
    world, script = World(suite, task), script_from(task.user_scenario)
    for message in messages:
        for call in message.tool_calls or []:
            world.call(message.party, call.name, call.arguments)
    toolbox = Toolbox(await PartyContext(suite, task, 0, None, Endpoint(Backend(world), "user"), None, []).tools())
    seen = [Message(role="user", content=script.requests[0].say), *(m for m in messages[2:] if m.is_speech)]
    calls = []
    while not isinstance(move := next_move(script, toolbox, seen), str):
        calls.append(move)
        output = world.call("user", move.name, move.arguments).output
        seen += [Message(role="user", tool_calls=[move]), Message(role="tool", content=output, requestor="user")]
    return calls, move


def wilson(hits, total, z=1.96):
    middle, spread = hits + z * z / 2, z * sqrt(hits * (total - hits) / total + z * z / 4)
    return (middle - spread) / (total + z * z), (middle + spread) / (total + z * z)


async def main():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recordings", type=Path)
    parser.add_argument("data", type=Path, help="a checkout of tau2-bench")
    parser.add_argument("--show", action="store_true", help="print each turn that has no label, and its reply")
    parser.add_argument("--development", action="store_true", help="sample the conversations that are not held out")
    parser.add_argument("--draw", type=int, default=2, help="draws share no turn; the first has shaped the rules")
    options = parser.parse_args()
    labels = json.loads(LABELS.read_text("utf-8"))
    shares = {}
    for domain, turns in sample(options.recordings, not options.development, options.draw).items():
        suite = load_suite(import_module(f"servers.{domain}").DOMAIN, "tau3", SuiteOptions(data=options.data))
        for place, task, messages in turns:
            calls, text = await answer(suite, Task(**task), [Message(**message) for message in messages])
            key = f"{place}:{sha256(text.encode()).hexdigest()[:8]}"  # a label is of one reply, and lapses with it
            for group in (domain, "all"):
                shares.setdefault(group, []).append(labels.get(key, False))
            if options.show and key not in labels:
                made = [f"{call.name}({call.arguments})" for call in calls]
                print(json.dumps({"key": key, "agent": messages[-1]["content"], "calls": made, "user": text}))
    for group, found in sorted(shares.items()):
        low, high = wilson(sum(found), len(found))
        print(f"{group}: {sum(found)} of {len(found)} replies are labelled sensible (95%: {low:.0%} to {high:.0%})")


if __name__ == "__main__":
    anyio.run(main)
