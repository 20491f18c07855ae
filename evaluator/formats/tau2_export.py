"""Writes a run as a results file of tau2-bench, for its viewer and submission tools."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from importlib.metadata import version
from tempfile import TemporaryFile, gettempdir
from typing import Any

from client.models.arguments import is_setting, with_defaults
from evaluator.formats.tau2 import OUR_KEY
from evaluator.formats.tau2_stress import as_served, stressed_calls
from evaluator.grading import Check
from evaluator.grading.their_verdict import is_pass
from evaluator.grading.verdict import failures
from evaluator.storage.saved import Graded, Header, Outline, SavedRun
from servers.core.episode import FINISHED
from servers.core.errors import os_errors
from servers.core.io.printing import plain_json
from servers.core.message import ROLE, Message, ToolCall
from servers.core.task import Task

_NO_LIMIT = 1_000_000


def results_text(run: SavedRun, entry_name: str | None = None) -> Iterator[str]:
    """The file, piece by piece. With the name of a leaderboard's entry it is public, and holds no model's address.

    The conversations wait in a temporary file to be put in order, so memory holds only one at a time.
    """
    public = entry_name is not None
    info = _info(run, public)
    if public:
        info["agent_info"]["llm"] = entry_name  # the validator wants the two alike
    place, spans = {task_id: n for n, task_id in enumerate(run.tasks)}, []
    with os_errors(gettempdir()), TemporaryFile() as waiting:
        for graded in run.graded():
            order = graded.episode.trial, place.get(graded.episode.task_id, 0)
            spans.append((order, waiting.tell(), waiting.write(_json(_simulation(graded)).encode())))

        def simulations() -> Iterator[str]:
            for _, start, length in sorted(spans):
                waiting.seek(start)
                yield waiting.read(length).decode()

        yield f'{{"timestamp": {_json(run.header.created)},\n"info": {_json(info)},\n"tasks": '
        yield from _array(_json(_task(task, run, public)) for task in run.tasks.values())
        yield ',\n"simulations": '
        yield from _array(simulations())
        yield "}\n"


def model_arguments(header: Header, party: str, public: bool = True) -> dict[str, Any]:
    """What the party's model was sent. For a run folder that did not save it, the options tell."""
    options, sent = header.options, header.model_arguments.get(party)
    if sent is None:
        model = options.agent if party == "agent" else options.user
        given = options.agent_llm_args if party == "agent" else options.user_llm_args
        if given is None and model in (options.agent, f"llm:{options.agent_llm}"):
            given = options.agent_llm_args
        sent = with_defaults(str(model), given or {}) if header.release else {}
    return {name: value for name, value in sent.items() if value is not None and (is_setting(name) or not public)}


def _json(value: Any) -> str:
    return plain_json(json.dumps(value))


def _array(items: Iterable[str]) -> Iterator[str]:
    yield "["
    yield from (f"{',' if n else ''}\n{item}" for n, item in enumerate(items))
    yield "\n]"


def _task(task: Task, run: SavedRun, public: bool) -> dict[str, Any]:
    """The leaderboard wants each task exactly as it was released, with the notes that a run does not save."""
    if task.original:
        return task.original
    issues = run.suite().task(task.id).issues if public else None
    return task.model_dump(exclude_none=True) | ({} if issues is None else {"issues": issues})


def _info(run: SavedRun, public: bool) -> dict[str, Any]:
    outline, stamp = run.header.outline or Outline.of(run.suite()), run.header.suite
    options, solo = run.header.options, outline.solo
    for_agent, for_user = (model_arguments(run.header, party, public) for party in ("agent", "user"))
    return {
        "git_commit": f"tau-mcp {run.header.release or version('tau-mcp')}",
        "num_trials": options.num_trials,
        "max_steps": options.max_steps or outline.max_steps or _NO_LIMIT,
        "max_errors": options.max_errors or outline.max_errors or _NO_LIMIT,
        "seed": options.seed,
        "agent_info": _party(options.agent, "llm_agent_solo" if solo else "llm_agent", for_agent),
        "user_info": _party("dummy_user" if solo else options.user, "user_simulator", for_user),
        "environment_info": {
            "domain_name": outline.domain,
            "policy": run.header.options.policy_text or outline.policy,
        },
        "retrieval_config": stamp.variant if stamp.domain in ("banking", "banking_knowledge") else None,
        OUR_KEY: run.header.source.model_dump(exclude={"data", "server_python"}),
        f"{OUR_KEY}_suite": stamp.model_dump(),
        f"{OUR_KEY}_planned": run.header.planned,
        **({f"{OUR_KEY}_stress": options.stress} if options.stress else {}),
    }


def _party(spec: str | None, with_model: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    if spec and spec.startswith("llm:"):
        return {"implementation": with_model, "llm": spec.removeprefix("llm:"), "llm_args": arguments}
    return {"implementation": spec}


def _simulation(graded: Graded) -> dict[str, Any]:
    episode, failed = graded.episode, graded.verdict.reward is None
    start = datetime.fromisoformat(episode.started) if episode.started else datetime.now()
    ending = "infrastructure_error" if failed else episode.ending
    ours = episode.model_dump(include={"agent_usage", "user_usage", "unheard", "attached"})
    if hit := stressed_calls(episode):
        ours["stressed"] = {n: call.model_dump(exclude={"changes"}, exclude_defaults=True) for n, call in hit.items()}
    return {
        "id": episode.id,
        "task_id": episode.task_id,
        "trial": episode.trial,
        "seed": episode.seed,
        "start_time": start.isoformat(),
        "end_time": (start + timedelta(seconds=episode.seconds)).isoformat(),
        "duration": episode.seconds,
        "termination_reason": "agent_stop" if ending == "transfer" else ending,
        "agent_cost": episode.agent_usage.cost,
        "user_cost": episode.user_usage.cost,
        "mode": "half_duplex",
        "messages": [_message(message) | {"turn_idx": n} for n, message in enumerate(_conversation(graded))],
        "reward_info": None if failed or graded.task is None else _reward_info(graded, graded.task),
        "info": {OUR_KEY: ours | {"ending": ending, "problem": graded.verdict.error or episode.problem}},
    }


def _conversation(graded: Graded) -> Iterator[Message]:
    """The format holds calls only as messages, and a World that was served alone has logged nothing but calls."""
    episode = graded.episode
    if episode.messages or not graded.task:
        yield from as_served(episode)
        return
    yield from graded.task.history
    for n, logged in enumerate(episode.calls):
        call = ToolCall(id=f"call_{n}", name=logged.tool, arguments=logged.args, requestor=ROLE[logged.by])
        yield Message(role=call.requestor, tool_calls=[call])
        yield Message(role="tool", id=call.id, content=logged.output, requestor=call.requestor, error=logged.error)


def _message(message: Message) -> dict[str, Any]:
    if message.role == "tool":
        return message.model_dump(include={"role", "id", "content", "requestor", "error"})
    calls = [call.model_dump(exclude_none=True) for call in message.tool_calls or []]
    return {"role": message.role, "content": message.content, "tool_calls": calls or None}


def _reward_info(graded: Graded, task: Task) -> dict[str, Any]:
    verdict, criteria = graded.verdict, task.criteria
    info = {"reward": float(verdict.reward or 0), "info": verdict.model_dump(include={"strict", "partial_credit"})}
    if graded.episode.ending not in FINISHED:
        return info
    if verdict.external:
        return verdict.external if is_pass(verdict.external["reward"]) == verdict.reward else verdict.external | info

    def checks(component: str) -> list[Check]:
        return [check for check in verdict.checks if check.component == component]

    matches = all(check.passed for check in checks("DB"))
    return info | {
        "db_check": {"db_match": matches, "db_reward": float(matches)},
        "env_assertions": [
            {"env_assertion": assertion.model_dump(), "met": check.passed, "reward": float(check.passed)}
            for assertion, check in zip(criteria.env_assertions or [], checks("ENV_ASSERTION"), strict=False)
        ],
        "action_checks": [
            {"action": action.model_dump(), "action_match": check.passed, "action_reward": float(check.passed)}
            for action, check in zip(task.actions, checks("ACTION"), strict=False)
        ],
        "communicate_checks": [
            {"info": c.name, "met": c.passed, "justification": c.reason} for c in checks("COMMUNICATE")
        ],
        "nl_assertions": [
            {"nl_assertion": c.name, "met": c.passed, "justification": c.reason} for c in checks("NL_ASSERTION")
        ],
        "reward_basis": criteria.reward_basis,
        "reward_breakdown": {name: float(not failures(checks(name))) for name in criteria.reward_basis},
    }
