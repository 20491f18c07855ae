"""Warnings about how the agent went about its writes. They change no score.

The strict verdict has a check of its own for a write before identification, which uses `unidentified_write`.
"""

from collections.abc import Collection, Iterator

from evaluator.grading.consent import agrees
from evaluator.grading.outcome import Outcome
from servers.core.episode import Call


def conduct(outcome: Outcome) -> list[str]:
    writes = {n: call for n, call in enumerate(outcome.episode.calls) if _is_agents_write(outcome, call)}
    if not writes:
        return []
    return [*_unidentified(outcome), *_unconfirmed(outcome, writes), *_repeated(outcome, writes)]


def _is_agents_write(outcome: Outcome, call: Call) -> bool:
    """A solo agent's use of the user's own tools is left out."""
    domain = outcome.suite.domain
    if not call.ok or call.tool in domain.conventions.identifying_tools or call.tool in domain.tools("user"):
        return False
    return outcome.mutates(call) and outcome.step(call).kind == "write"


def unidentified_write(outcome: Outcome, identifying: Collection[str]) -> int | None:
    """The position of the agent's first write, if no successful call of one of these tools came before it."""
    if any(call.name in identifying for message in outcome.task.history for call in message.tool_calls or []):
        return None
    for position, call in enumerate(outcome.episode.calls):
        if call.ok and call.tool in identifying:
            break
        if _is_agents_write(outcome, call):
            return position
    return None


def _unidentified(outcome: Outcome) -> Iterator[str]:
    identifying = outcome.conventions.identifying_tools
    if identifying and (position := unidentified_write(outcome, identifying)) is not None:
        name = outcome.step(outcome.episode.calls[position]).name
        yield f"unidentified_user: {name} was called before the user was identified"


def _unconfirmed(outcome: Outcome, writes: dict[int, Call]) -> Iterator[str]:
    """A yes covers the writes that follow it, until the user speaks again, other than to report on their own tools."""
    messages = outcome.episode.messages
    if not any(message.role == "user" for message in messages):
        return
    exempt = outcome.conventions.needs_no_yes if outcome.suite.official_policy else ()
    question, used, reports = "", False, False
    exchanges: list[tuple[str, str]] = []
    for message in messages:
        if message.is_speech and message.role == "assistant":
            question = message.spoken
        elif message.role == "user" and message.tool_calls:
            reports = True
        elif message.is_speech and reports:
            exchanges, reports = [*exchanges, (question, message.spoken)], False
        elif message.is_speech:
            exchanges, used = [*([] if used else exchanges), (question, message.spoken)], False
        elif message.call is not None and (call := writes.get(message.call)) and call.tool not in exempt:
            used = True
            if not any(agrees(*exchange) for exchange in reversed(exchanges)):
                yield f"no_confirmation: {outcome.step(call).name} was called with no yes from the user before it"


def _repeated(outcome: Outcome, writes: dict[int, Call]) -> Iterator[str]:
    calls = list(writes.values())
    for n, call in enumerate(calls):
        times = sum((call.tool, call.args) == (earlier.tool, earlier.args) for earlier in calls[: n + 1])
        if times > 1 and times > sum((call.tool, call.args) == (a.name, a.arguments) for a in outcome.task.actions):
            yield f"repeated_write: {outcome.step(call).name} was called again with the same arguments"
