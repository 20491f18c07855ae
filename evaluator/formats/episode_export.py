"""A saved conversation as a task: the same request, with what the agent did as the right answer."""

import json
import re
from typing import Any

from evaluator.formats.task_export import plain_forms
from evaluator.grading import Outcome
from evaluator.grading.facts import stated
from servers.core.episode import FINISHED, Episode
from servers.core.errors import InputError
from servers.core.message import ROLE
from servers.core.state.diff import ABSENT
from servers.core.state.store import Snapshot
from servers.core.suite import Suite
from servers.core.task import Action, Criteria, Task
from servers.external.generated.pairing import counter, new_records
from servers.external.generated.placeholders import NEW, Calls

_RANDOM_ID = re.compile(r"(?=.*\d)[\w-]{6,}")


def task_from(suite: Suite, task: Task, episode: Episode) -> dict[str, Any]:
    """In the plain schema. Of the old task's checks, only the facts that the agent did state are kept."""
    if episode.ending not in FINISHED:
        raise InputError(f"episode {episode.id!r} ended with {episode.ending}, so it shows no right answer")
    outcome = Outcome(suite, task, episode)
    hand_over = outcome.conventions.hand_over
    calls = [c for c in episode.calls if c.changes or (c.ok and (outcome.mutates(c) or c.tool == hand_over))]
    facts = task.criteria.communicate_info or []
    target = _target_with_random_ids(outcome) if outcome.conventions.generated_values else None
    actions = [Action(requestor=ROLE[call.by], name=call.tool, arguments=call.args) for call in calls]
    criteria = Criteria(
        actions=None if target else actions,
        communicate_info=[fact for fact in facts if stated(fact, outcome.said, facts)] or None,
    )
    fields = {"id": episode.id, "evaluation_criteria": criteria, "target_state": target, "evidence": None}
    return next(plain_forms(suite, [task.model_copy(update=fields)]))


def _target_with_random_ids(outcome: Outcome) -> Snapshot | None:
    """The final state with placeholders, if a call names an id that the server made up: it cannot be played again."""
    episode, start, ids = outcome.episode, outcome.start.store, []
    for records in new_records(start, episode.changes).values():
        for key in records:
            made = next((n for n, c in enumerate(episode.calls) if any(key in each.path for each in c.changes)), 0)
            counts = (series := counter(key)) and not re.fullmatch("[0-9a-f]+", series[0])
            if _RANDOM_ID.fullmatch(key) and not counts and not Calls(episode.calls[: made + 1]).gave(key):
                ids.append(key)
    calls = Calls(episode.calls)
    if not any(map(calls.gave, ids)):
        return None

    def unstamped(value: Any, was: Any) -> Any:
        if isinstance(value, dict):
            return {k: unstamped(v, was.get(k, ABSENT) if isinstance(was, dict) else was) for k, v in value.items()}
        if isinstance(value, list):
            return [unstamped(entry, was) for entry in value]
        return value if value == was else calls.without_stamps(value, was)

    changes = episode.changes.items()
    text = json.dumps({t: {k: unstamped(r, start.record(t, k)) for k, r in records.items()} for t, records in changes})
    for number, key in enumerate(ids, 1):
        text = text.replace(key, f"{NEW}{number}")
    target: Snapshot = json.loads(text)
    return target
