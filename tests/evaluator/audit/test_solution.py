"""The audit skips calls that would go as they did. Playing every call again must end in the same state."""

import pytest

from evaluator.audit.alterations import alterations
from evaluator.audit.solution import Solution
from evaluator.catalog import OURS
from evaluator.grading import Outcome
from servers.core import Domain, Suite, Task, World, tool
from servers.core.episode import Episode
from tests.support.data import builtin_suite, official_suite


def solution_of(suite, task):
    return Solution(Outcome(suite, task, Episode(id="e", task_id=task.id, ending="user_stop")))


def changed_solutions(suite, task):
    """Each with one action dropped or altered, as the audit ends it and as playing it in full does."""
    solution = solution_of(suite, task)
    for position, action in enumerate(task.actions):
        if solution.world.calls[position].changes:
            for arguments in [None, *(alteration.altered for alteration in alterations(action.arguments))]:
                world = solution.before(position)
                if arguments:
                    world.call(action.party, action.name, arguments)
                finished = solution.finish(world.fork(), position)
                for later in task.actions[position + 1 :]:
                    world.call(later.party, later.name, later.arguments)
                yield finished, world


@pytest.mark.parametrize("load", [builtin_suite, official_suite])
@pytest.mark.parametrize("domain", OURS)
@pytest.mark.slow
def test_skipping_calls_changes_neither_the_end_nor_the_log(load, domain):
    suite = load(domain)
    pairs = [pair for task in suite.select()[::3] for pair in changed_solutions(suite, task)]
    assert pairs
    for finished, in_full in pairs:
        assert finished.store.diff(in_full.store) == []
        assert [(call.tool, call.args) for call in finished.calls] == [(call.tool, call.args) for call in in_full.calls]


@tool("write")
def remember(world: World, word: str) -> str:
    world["_memory"]["word"] = {"text": word}
    return "Remembered"


@tool("write")
def recite(world: World) -> str:
    world["words"]["recited"] = world["_memory"]["word"]
    return "Recited"


def test_a_call_that_reads_changed_working_memory_is_played_again():
    actions = [{"name": "remember", "arguments": {"word": "right"}}, {"name": "recite"}]
    task = Task(id="t", user_scenario={"instructions": "Recite."}, evaluation_criteria={"actions": actions})
    solution = solution_of(Suite(Domain("poet", {"words": dict}, [remember, recite]), {}, "", [task]), task)
    world = solution.before(0)
    world.call("agent", "remember", {"word": "wrong"})
    assert solution.finish(world, 0).changes() == {"words": {"recited": {"text": "wrong"}}}
