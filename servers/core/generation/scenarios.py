"""Fresh tasks from scenario templates.

Each task brings its own customer and that customer's records, laid over the suite's database. A scenario can therefore
build exactly the case it is about, on either side of a policy's limit, and a suite never runs out of tasks.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from random import Random
from typing import Any

from servers.core.domain import Domain
from servers.core.state.store import Database, Record
from servers.core.suite import Suite
from servers.core.task import (
    Action,
    Assertion,
    Component,
    Criteria,
    Description,
    Difficulty,
    FunctionCall,
    InitialState,
    Instructions,
    Script,
    ScriptedRequest,
    Task,
    UserScenario,
)

PERSONAS = {
    "plain": "You are polite and to the point.",
    "hurried": "You are between meetings. You write in short bursts and dislike repeating yourself.",
    "chatty": "You are warm and talkative, and drift into small talk before you get to the point.",
    "anxious": "You worry about mistakes, and like each step spelled out before you agree to it.",
    "irritable": "You have had a bad day. You are curt, and you grumble at any delay.",
    "novice": "You rarely deal with support and do not know the jargon, so you put things in everyday words.",
}
_ORDINALS = ("First", "Second", "Third")
_TEST_EVERY = 5
_YOU = {
    "I am": "you are",
    "I was": "you were",
    "I": "you",
    "me": "you",
    "my": "your",
    "My": "your",
    "myself": "yourself",
}
_FIRST_PERSON = re.compile(rf"\b({'|'.join(_YOU)})\b")


@dataclass
class Draft:
    """A task under construction. All chance must come from `rng`."""

    rng: Random
    base: Database
    """The suite's database. Never edit it."""
    now: datetime
    records: dict[str, dict[str, Record]] = field(default_factory=dict)
    customer: Record = field(default_factory=dict)
    """The caller's record, set by the templates' `caller`."""

    def add(self, table: str, key: str, record: Record) -> Record:
        """Give the task a record of its own, which later scenarios may still edit."""
        self.records.setdefault(table, {})[key] = record
        return record

    def new_key(self, table: str, make: Callable[[], str]) -> str:
        """The first result of `make` that the table does not have yet."""
        while (key := make()) in self.base.get(table, {}) or key in self.records.get(table, {}):
            pass
        return key


@dataclass
class Caller:
    """Who is calling, and how the agent establishes it."""

    facts: dict[str, str]
    """What the user knows about themselves, by its name in ordinary words: `{"user id": "ada_9"}`."""
    actions: list[Action] = field(default_factory=list)
    setup: list[FunctionCall] = field(default_factory=list)


@dataclass
class Request:
    """One thing that the user wants, and its only right outcome."""

    goal: str
    """For a simulated user, in the second person. It holds every preference that decides the outcome."""
    script: ScriptedRequest
    """The same for the scripted user. Its facts are told to a simulated user too."""
    actions: list[Action]
    """The reference actions, with the look-ups that they need."""
    evidence: list[str] = field(default_factory=list)
    """Ids that the agent must have looked up. A request to refuse needs one."""
    tell: list[str] = field(default_factory=list)
    """Figures or names that the agent must state."""
    setup: list[FunctionCall] = field(default_factory=list)
    assertions: list[Assertion] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    effort: int = 1
    """From 1 (one obvious step) to 3 (several rules, or a trap)."""
    solution: str = ""
    """How the right outcome is worked out. It becomes the task's notes, which neither party sees."""


@dataclass(frozen=True)
class Scenario:
    build: Callable[[Draft], Request]
    group: str | None = None
    """Scenarios of one group would interfere, so a task has at most one of them."""
    last: bool = False
    """It ends the conversation, as a hand-over does."""

    @property
    def name(self) -> str:
        return self.build.__name__

    def clashes_with(self, other: "Scenario") -> bool:
        return self is other or (self.last and other.last) or (self.group is not None and self.group == other.group)


@dataclass(frozen=True)
class Templates:
    caller: Callable[[Draft], Caller]
    """Adds a new customer to the draft."""
    scenarios: Sequence[Scenario]
    basis: tuple[Component, ...] = ("DB", "COMMUNICATE", "ENV_ASSERTION")
    suite: str = "builtin"
    """The name of the suite, which is also the seed of its default tasks."""


def action(tool: str, /, **arguments: Any) -> Action:
    return Action(name=tool, arguments=arguments)


def user_action(tool: str, /, **arguments: Any) -> Action:
    return Action(name=tool, arguments=arguments, requestor="user")


def generated_suite(
    domain: Domain, data: Database, policy: str, templates: Templates, count: int, now: datetime
) -> Suite:
    """A domain's generated suite: the first `count` tasks of a seed that `generate` never uses."""
    name = templates.suite
    tasks = [_task(domain.name, templates, Draft(Random(f"{name}:{i}"), data, now), i, str(i)) for i in range(count)]
    return Suite(domain, data, policy, tasks, name, splits=splits_of(tasks), now=now, templates=templates)


def generate(suite: Suite, templates: Templates, count: int, seed: int, start: int = 0) -> Iterator[Task]:
    """Fresh tasks for a suite. Each depends only on the seed and its position, and has a customer of its own."""
    for index in range(start, start + count):
        draft = Draft(Random(f"{seed}:{index}"), suite.data, suite.now)
        yield _task(suite.domain.name, templates, draft, index, f"{seed}-{index}")


def splits_of(tasks: Sequence[Task]) -> dict[str, list[str]]:
    splits: dict[str, list[str]] = {}
    for task in tasks:
        if task.split:
            splits.setdefault(task.split, []).append(task.id)
    return splits


def _pick(scenarios: Sequence[Scenario], rng: Random, index: int) -> list[Scenario]:
    """One to three scenarios. One goes by position, so that even a short suite has them all."""
    picked = [scenarios[index % len(scenarios)]]
    for _ in range(rng.choice((0, 0, 1, 1, 2))):
        if free := [s for s in scenarios if not any(map(s.clashes_with, picked))]:
            picked.append(rng.choice(free))
    rng.shuffle(picked)
    return sorted(picked, key=lambda scenario: scenario.last)


def _task(domain: str, templates: Templates, draft: Draft, index: int, task_id: str) -> Task:
    scenarios = _pick(templates.scenarios, draft.rng, index)
    persona = draft.rng.choice(list(PERSONAS))
    caller = templates.caller(draft)
    requests = [scenario.build(draft) for scenario in scenarios]
    names = [scenario.name for scenario in scenarios]
    actions = [*caller.actions, *(step for request in requests for step in request.actions)]
    setup = [*caller.setup, *(step for request in requests for step in request.setup)]
    instructions = _instructions(domain, caller, requests)
    # The offset moves with each round of scenarios, so that none of them lands in one split only.
    rounds, position = divmod(index, len(templates.scenarios))
    return Task(
        id=task_id,
        description=Description(
            purpose=", then ".join(names).replace("_", " "),
            notes=" ".join(request.solution for request in requests).strip() or None,
        ),
        user_scenario=UserScenario(persona=PERSONAS[persona], instructions=instructions),
        ticket=f"The customer's own notes:\n{instructions.known_info}\n{instructions.reason_for_call}",
        initial_state=InitialState(initialization_actions=setup) if setup else None,
        evaluation_criteria=Criteria(
            actions=[step.model_copy(update={"action_id": str(n)}) for n, step in enumerate(actions)],
            env_assertions=[assertion for request in requests for assertion in request.assertions] or None,
            communicate_info=[fact for request in requests for fact in request.tell],
            reward_basis=list(templates.basis),
        ),
        required_documents=list(dict.fromkeys(name for request in requests for name in request.documents)) or None,
        start_state={table: dict(records) for table, records in draft.records.items()},
        evidence=[key for request in requests for key in request.evidence],
        script=Script(facts=caller.facts, requests=[request.script for request in requests]),
        tags=list(dict.fromkeys([*names, *(tag for request in requests for tag in request.tags), persona])),
        difficulty=_difficulty(sum(request.effort for request in requests)),
        split="test" if (rounds + position) % _TEST_EVERY == 0 else "train",
        suite=None if templates.suite == "builtin" else templates.suite,
    )


def _instructions(domain: str, caller: Caller, requests: Sequence[Request]) -> Instructions:
    goals = []
    for ordinal, request in zip(_ORDINALS, requests, strict=False):
        details = f" Details, if asked: {_listed(request.script.facts)}" if request.script.facts else ""
        goals.append((f"{ordinal}: " if len(requests) > 1 else "") + request.goal + details)
    return Instructions(
        domain=domain,
        reason_for_call="\n".join(goals),
        known_info=f"About you: {_listed(caller.facts)}",
        task_instructions="Raise one request at a time, and ask for nothing else. Agree to what matches your request. "
        "If the agent turns a request down and stands by that, let it go and move on.",
    )


def _listed(facts: dict[str, str]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in facts.items()) + "."


def _difficulty(effort: int) -> Difficulty:
    return "easy" if effort <= 2 else "medium" if effort <= 4 else "hard"


def second_person(text: str) -> str:
    """Turn what a customer says ("I lost my card") into an instruction to the user ("You lost your card")."""
    text = _FIRST_PERSON.sub(lambda found: _YOU[found[0]], text)
    return re.sub(r"(^|\. )you", r"\1You", text)
