"""A model that decides a task's natural-language assertions. A missing or partial answer is never a pass."""

import json
from collections.abc import Sequence

from pydantic import BaseModel, StrictBool

from client.chat_format import from_chat
from client.endings import Ended, Outage
from client.keys import redact
from client.models.model import Model
from evaluator.grading import Verdict, grade
from evaluator.grading.their_verdict import judgements_in
from evaluator.run.slow_tools import running_tools
from servers.core.episode import FINISHED, Episode, Judgement, Usage
from servers.core.external import GradingServer
from servers.core.message import early_end, encodable
from servers.core.prompts import Wording, fill
from servers.core.suite import Suite
from servers.core.task import Task

ATTEMPTS = 3


class _Answer(BaseModel):
    expectedOutcome: str = ""
    reasoning: str = ""
    metExpectation: StrictBool


class _Reply(BaseModel):
    results: list[_Answer]


async def judge_and_grade(judge: Model | None, suite: Suite, task: Task, episode: Episode) -> Verdict:
    """The judge's answers are kept in the episode, so that grading it again needs no model."""
    if judge and isinstance(suite.external, GradingServer) and episode.ending in FINISHED:
        return await _grade_there(judge, suite, suite.external, task, episode)
    if judge and task.needs_judge and episode.ending in FINISHED:
        try:
            episode.judgements = await _ask(judge, suite.wording, episode, task.criteria.nl_assertions or [])
        except Ended as outage:
            return Verdict(error=f"the judge failed: {outage}")
    return await running_tools(suite, lambda: grade(suite, task, episode))


async def _grade_there(judge: Model, suite: Suite, server: GradingServer, task: Task, episode: Episode) -> Verdict:
    """The server asks the judge itself, in its own words."""
    named = {"model": judge.name, "model_args": judge.arguments}
    try:
        theirs = await running_tools(suite, lambda: server.verdict(task, episode, named))
    except RuntimeError as error:
        return Verdict(error=redact(f"grading failed: {error}"))
    for request in theirs.requests:
        read, written = request.get("prompt_tokens") or 0, request.get("completion_tokens") or 0
        usage = Usage(requests=1, input_tokens=read, output_tokens=written, cost=judge.price(read, written))
        episode.judge_usage.add(usage)
        judge.limits.budget.charge(usage.cost)
    if task.needs_judge:
        episode.judgements = judgements_in(theirs.fields)
    return await running_tools(suite, lambda: grade(suite, task, episode, theirs=theirs.fields))


async def _ask(judge: Model, wording: Wording, episode: Episode, assertions: Sequence[str]) -> list[Judgement]:
    conversation = "\n".join(f"{message.role}: {message.content and message.spoken}" for message in episode.messages)
    request = fill(wording.judge_request, conversation=encodable(conversation), assertions=repr(list(assertions)))
    chat = [{"role": "system", "content": wording.judge}, {"role": "user", "content": request}]
    for _ in range(ATTEMPTS):
        reply = from_chat(await judge.complete(chat, episode.judge_usage), "assistant")
        if reply.finish_reason:
            judge.forget(chat)
            raise Outage(early_end("judge", reply.finish_reason))
        text = reply.spoken
        if (judgements := read_judgements(text, assertions)) is not None:
            return judgements
        again = f"That cannot be used. Answer with the JSON alone, with exactly {len(assertions)} entries in `results`."
        chat += [{"role": "assistant", "content": text or "(nothing)"}, {"role": "user", "content": again}]
    for length in range(2, len(chat), 2):
        judge.forget(chat[:length])
    raise Outage(f"{judge.name} gave no complete answer in {ATTEMPTS} attempts")


def read_judgements(text: str, assertions: Sequence[str]) -> list[Judgement] | None:
    """One judgement for each assertion, or None. The JSON may stand in a Markdown fence or among other text."""
    try:
        start = text.index("{", 0 if text.lstrip().startswith("{") else text.find("```") + 1)
        reply, _ = json.JSONDecoder().raw_decode(text, start)
        answers = _Reply.model_validate(reply).results
    except (ValueError, RecursionError):
        return None
    quoted = [answer.expectedOutcome for answer in answers]
    if sorted(quoted) == sorted(assertions):
        answers.sort(key=lambda answer: assertions.index(answer.expectedOutcome))
    elif len(answers) != len(assertions) or any(quoted.count(text) > assertions.count(text) > 0 for text in quoted):
        return None
    pairs = zip(assertions, answers, strict=True)
    return [Judgement(assertion=text, met=answer.metExpectation, reason=answer.reasoning) for text, answer in pairs]
