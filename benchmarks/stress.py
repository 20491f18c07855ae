"""Whether a careful agent passes under each kind of stress, and a careless one fails with the right cause.

Run it from the repository's root: python -m benchmarks.stress [--suite NAME] [--tasks N]

The agents are the tests' own. They call the backend directly, through a client that gives up on any slow answer.
"""

import json
from argparse import ArgumentParser
from collections import Counter

import anyio

from evaluator.catalog import find_domain
from evaluator.grading import grade
from evaluator.grading.calls import ComparableCall
from servers.core import World, load_suite
from servers.core.serving import faults
from servers.core.stress.rates import DEFAULT_RATES
from tests.support.play import episode_of
from tests.support.stress import careful, careless

DOMAINS = ("airline", "retail", "telecom", "banking")
CLOSURE_HISTORY = "get_closure_reason_history_8293"


def look_ups(suite, task):
    """Those of the task's solution, and the only one that shows whether a card's closure reason was logged."""
    checks = []
    for action in (action for action in task.actions if action.party == "agent"):
        if ComparableCall.of(suite.domain, "agent", action.name, action.arguments).kind == "read":
            checks.append((action.name, action.arguments))
        elif "closure_reason" in action.arguments.get("arguments", ""):
            card = {"credit_card_account_id": json.loads(action.arguments["arguments"])["credit_card_account_id"]}
            checks.append(("unlock_discoverable_agent_tool", {"agent_tool_name": CLOSURE_HISTORY}))
            checks.append((action.name, {"agent_tool_name": CLOSURE_HISTORY, "arguments": json.dumps(card)}))
    return checks


async def outcome(suite, task, manner, kind):
    backend = faults.StressedBackend(World(suite, task), rates={kind: 1}, seed=1)
    users_tools, checks = {action.name for action in task.actions if action.party == "user"}, look_ups(suite, task)

    async def call(name, arguments):
        result = await backend.call("user" if name in users_tools else "agent", name, arguments)
        return "The request timed out." if result.delay and (name, arguments) not in checks else result.text

    steps = [(action.name, action.arguments) for action in task.actions]
    await manner(call, [tool.name for tool in backend.tools("agent")], steps, checks)
    verdict = grade(suite, task, episode_of(backend.world, task.criteria.communicate_info or []))
    return verdict.cause or verdict.error or "passed"


async def main():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--suite", default="builtin")
    parser.add_argument("--tasks", type=int, default=50, help="of each domain")
    options = parser.parse_args()
    faults.SLOW_SECONDS = (1e-6, 1e-6)
    suites = [load_suite(find_domain(name), options.suite) for name in DOMAINS]
    for kind in DEFAULT_RATES:
        for manner in (careful, careless):
            ends = [await outcome(s, task, manner, kind) for s in suites for task in s.tasks[: options.tasks]]
            print(f"{kind}, {manner.__name__}: {dict(Counter(ends))}")


if __name__ == "__main__":
    anyio.run(main)
