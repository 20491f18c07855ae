"""A seeded agent that solves each generated task, and words its questions, summaries and refusals in many ways.

It makes the reference calls, but only as far as the conversation lets it. It must be told the facts that it asks for,
and get a yes before it writes. It stops at a no, and fails if the user accepts an offer that they did not come for.
So it passes only if the user plays its part.
"""

import re
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import wraps
from importlib import import_module
from itertools import groupby
from random import Random

from client.participant import Participant
from client.participants.scripted.scripted import ScriptedUser
from evaluator.grading import grade
from evaluator.run.player import EpisodePlayer
from servers.core.generation.scenarios import generate
from servers.core.message import ToolCall
from tests.support import talker_words as words

DOMAINS = [import_module(f"servers.{name}").DOMAIN for name in ("mock", "airline", "retail", "telecom", "banking")]
SUITES = ("builtin", "hard")


class LetDown(Exception):
    """The user's reply keeps a right agent from its task."""


def with_requests(suite):
    """Each task of a generated suite, with the requests that it was made from, each of which has its own actions."""
    built = []

    def recorded(build):
        @wraps(build)
        def record(draft):
            built.append(build(draft))
            return built[-1]

        return record

    scenarios = [replace(scenario, build=recorded(scenario.build)) for scenario in suite.templates.scenarios]
    first = suite.tasks[0].script
    seed = next(s for s in (suite.name, "builtin") if next(generate(suite, suite.templates, 1, s)).script == first)
    again = generate(suite, replace(suite.templates, scenarios=scenarios), len(suite.tasks), seed)
    for task, twin in zip(suite.tasks, again, strict=True):
        assert twin.script == task.script
        yield task, [*built]
        built.clear()


async def failure(suite, task, requests, seed):
    """What went wrong in one episode with the scripted user, or None."""
    episode = await EpisodePlayer(suite, Talker(requests, seed), ScriptedUser()).begin(task).play()
    verdict = grade(suite, task, episode)
    if verdict.reward and not verdict.simulator_faults:
        return None
    speech = [message.content for message in episode.messages if message.is_speech]
    problem = episode.problem or verdict.explanation or verdict.simulator_faults
    return f"task {task.id}, seed {seed}: {problem}: {speech[-4:]}"


class Talker(Participant):
    sees_answers = True

    def __init__(self, requests, seed):
        self.requests, self.seed = requests, seed

    @asynccontextmanager
    async def open(self, context):
        moves = Talk(context.suite, context.task, Random(f"{self.seed}:{context.task.id}")).through(self.requests)
        next(moves)

        async def speak(seen):
            move = moves.send(seen[-1].content)
            return context.message(move) if isinstance(move, str) else context.message(None, [move])

        yield speak


class Talk:
    """Its methods are generators, which yield text or a call, and are sent the reply or the result."""

    def __init__(self, suite, task, rng):
        self.suite, self.task, self.rng = suite, task, rng
        self.heard = ""

    def through(self, requests):
        self.heard = yield
        yield from self.ask(self.task.script.facts)
        for action in self.task.actions[: len(self.task.actions) - sum(len(r.actions) for r in requests)]:
            yield ToolCall(name=action.name, arguments=action.arguments)
        rounds = []
        for request in requests:
            rounds.append([*(rounds.pop() if request.script.with_previous else []), request])
        for together in rounds:
            yield from self.serve(together)
        raise LetDown("the user did not leave")

    def say(self, text):
        reply = yield text
        self.heard += f"\n{reply}"
        return reply

    def ask(self, facts):
        names = self.rng.sample(list(facts), min(len(facts), self.rng.randint(1, 3)))
        if names:
            reply = yield from self.say(words.question(self.rng, names))
            if untold := [name for name in names if facts[name] not in reply]:
                raise LetDown(f"the user did not give {untold}")

    def serve(self, requests):
        if any(request.script.say not in self.heard for request in requests):
            raise LetDown("the user did not raise the request")
        actions = [action for request in requests for action in request.actions]
        ending = [action for action in actions if action.name == self.suite.domain.conventions.hand_over]
        for request in requests:
            yield from self.ask(request.script.facts)
        changed = yield from self.act([action for action in actions if action not in ending], requests)
        told = [fact for request in requests for fact in request.tell]
        if ending:
            yield from self.agree(words.hand_over(self.rng, told), "transfer me")
            yield ToolCall(name=ending[0].name, arguments=ending[0].arguments)
            yield "You are being transferred to a human agent."
        elif changed or told:
            yield from self.close(words.report(self.rng, changed, told))
        else:
            yield from self.refuse(requests)

    def act(self, actions, requests):
        """Whether anything was changed. One yes covers the writes that follow each other."""
        changed = False
        for party, group in groupby(actions, key=lambda action: action.party):
            steps, agreed = list(group), False
            for step in steps:
                writes = self.writes(step)
                changed |= writes
                if party == "user":
                    reply = yield from self.say(words.instruction(self.rng, step))
                    if writes and "It says:" not in reply:
                        raise LetDown(f"the user did not run {step.name}")
                    continue
                if writes and not agreed:
                    agreed = yield from self.propose([s for s in steps if self.writes(s)], requests)
                yield ToolCall(name=step.name, arguments=step.arguments)
        return changed

    def writes(self, action):
        name = action.arguments.get(self.suite.domain.conventions.wrappers.get(action.name), action.name)
        return not re.match(r"get_|unlock_|give_", name) and self.suite.domain.tools(action.party)[action.name].mutates

    def propose(self, writes, requests):
        """A user with a second thought answers the first proposal with it."""
        for request in requests:
            if (thought := request.script.second_thought) and thought not in self.heard:
                yield from self.agree(words.proposal(self.rng, "make the change that you asked for", []), thought)
        deed, details = words.described(writes, [self.task.start_state or {}, self.suite.data])
        if deed == "update reservation flights" and not any(
            details[-1][1][-4:] in r.script.model_dump_json() for r in requests
        ):
            details[-1] = ("refund to", details[-1][1])  # a refund goes to the card that paid
        yield from self.agree(words.proposal(self.rng, deed, details), "Yes")
        return True

    def agree(self, text, expected):
        """The user may first accept a correction or state a fallback. The agent then asks again."""
        reply = yield from self.say(text)
        if expected not in reply and any(line in reply for line in self.extra_lines()):
            reply = yield from self.say(text)
        if expected not in reply:
            raise LetDown(f"the user did not say {expected!r}")

    def extra_lines(self):
        for request in self.task.script.requests:
            yield from filter(None, [request.preference, *request.fallbacks, *(r.say for r in request.reactions)])

    def refuse(self, requests):
        wish = " ".join(request.script.say for request in requests)
        text, offers = words.refusal(self.rng, wish)
        reply = yield from self.say(text)
        if offers and "Yes" in reply:
            raise LetDown("the user took an offer that they did not come for")
        for _ in range(2 + len(list(self.extra_lines()))):
            if "I have another request" in reply:
                return
            reply = yield from self.say(words.standing_firm(self.rng, reply))

    def close(self, text):
        reply = yield from self.say(text)
        for _ in range(1 + len(list(self.extra_lines()))):
            if "I have another request" not in reply:
                reply = yield from self.say("Yes, that is all done. Is there anything else?")
