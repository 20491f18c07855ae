from contextlib import asynccontextmanager
from dataclasses import replace

import anyio
import pytest

from client.participant import Participant
from client.transcript import NUDGE
from evaluator.run.player import EpisodePlayer
from servers.core import Rules, tool
from servers.core.message import Message, ToolCall
from servers.core.prompts import fill, scenario_text
from servers.core.suites.official.tau1 import RULES as TAU1
from servers.core.task import InitialState, UserScenario
from tests.support.data import builtin_suite

pytestmark = pytest.mark.anyio
OFFICIAL = Rules(last_word=False)
USERS, UNKNOWN = ToolCall(name="get_users", arguments={}), ToolCall(name="nonsense", arguments={})
TRANSFER = ToolCall(name="transfer_to_human_agents", arguments={"summary": ""})
DONE, INBOX = ToolCall(name="done", arguments={}), ToolCall(name="check_notifications", arguments={})


class Lines(Participant):
    """Each line is text, or a tuple of text and calls. The last one is repeated."""

    def __init__(self, *lines):
        self.lines, self.views, self.context = lines, [], None

    @asynccontextmanager
    async def open(self, context):
        self.context = context

        async def speak(seen):
            line = self.lines[min(len(self.views), len(self.lines) - 1)]
            self.views.append([message.content for message in seen])
            await anyio.lowlevel.checkpoint()
            return context.message(line) if isinstance(line, str) else context.message(line[0], line[1:])

        yield speak


async def play(agent, user, rules=OFFICIAL, suite=None, history=None, timeout=None):
    suite = suite or replace(builtin_suite("mock"), rules=rules)
    task = suite.tasks[0].model_copy(update={"initial_state": InitialState(message_history=history)})
    return await EpisodePlayer(suite, agent, user, timeout=timeout).begin(task).play()


async def test_neither_party_sees_the_others_calls_or_the_text_beside_them():
    agent, user = Lines(("agent aside", USERS), "Hello"), Lines(("user aside", INBOX), "Hi", "###STOP###")
    episode = await play(agent, user)
    assert agent.views[0] == [OFFICIAL.greeting, "Hi"]
    assert user.views[-1][-2:] == ["Hi", "Hello"]
    assert [(call.by, call.tool) for call in episode.calls] == [("user", INBOX.name), ("agent", USERS.name)]
    assert [message.call for message in episode.messages if message.role == "tool"] == [0, 1]


async def test_participants_are_not_given_the_answers():
    agent, user = Lines("Hello"), Lines("###STOP###")
    await play(agent, user)
    assert (agent.context.task.actions, user.context.task.actions, user.context.task.evidence) == ([], [], None)


@pytest.mark.parametrize(("limit", "ending"), [(5, "max_steps"), (6, "user_stop")])
async def test_a_stop_on_the_last_step_is_too_late(limit, ending):
    episode = await play(Lines((None, USERS), "Done"), Lines("Hi", "###STOP###"), replace(OFFICIAL, max_steps=limit))
    assert episode.ending == ending


async def test_errors_are_counted_over_the_whole_conversation_after_each_batch():
    episode = await play(Lines((None, UNKNOWN, USERS, UNKNOWN, UNKNOWN)), Lines("Hi"))
    assert (episode.ending, len(episode.calls)) == ("too_many_errors", 16)


@pytest.mark.parametrize(("rules", "calls"), [(OFFICIAL, 0), (Rules(), 1)])
async def test_only_builtin_rules_let_the_agent_act_on_a_yes_that_comes_with_a_stop(rules, calls):
    agent = Lines((None, USERS), "Done")
    episode = await play(agent, Lines("Yes, go ahead. ###STOP###"), rules)
    assert (episode.ending, len(episode.calls)) == ("user_stop", calls)
    assert "###" not in str(agent.views)


async def test_the_original_rules_hide_the_greeting_run_the_first_call_only_and_end_at_a_transfer():
    agent, user = Lines((None, USERS, UNKNOWN), (None, TRANSFER)), Lines("Hi")
    episode = await play(agent, user, TAU1)
    assert (agent.views[0], user.views[0]) == (["Hi"], [TAU1.greeting])
    assert (episode.ending, [call.tool for call in episode.calls]) == ("transfer", [USERS.name, TRANSFER.name])


@pytest.mark.parametrize(("user_lines", "ending"), [(30, "user_stop"), (31, "max_steps")])
async def test_the_original_rules_give_the_agent_thirty_turns(user_lines, ending):
    assert (await play(Lines("And?"), Lines(*["More"] * user_lines, "###STOP###"), TAU1)).ending == ending


async def test_a_solo_agent_has_both_sides_tools_and_done_drops_the_calls_beside_it():
    agent = Lines((None, INBOX), (None, USERS, DONE))
    episode = await play(agent, Lines(), suite=builtin_suite("mock", solo=True))
    assert "<ticket>" in agent.context.prompt
    assert (episode.ending, [(call.tool, call.ok) for call in episode.calls]) == ("agent_stop", [(INBOX.name, True)])
    assert (await play(Lines("Hello?"), Lines(), suite=builtin_suite("mock", solo=True))).ending == "agent_error"


async def test_a_history_takes_the_place_of_the_greeting_and_decides_who_is_next():
    agent = Lines("Hello")
    await play(agent, Lines("###STOP###"), history=[Message(role="user", content="Earlier")])
    assert agent.views == [["Earlier"]]


async def test_empty_replies_are_nudged_and_then_are_that_partys_fault():
    agent = Lines("", "Hello")
    episode = await play(agent, Lines("Hi", "###STOP###"))
    assert (episode.ending, agent.views[1][-1], len(episode.notes)) == ("user_stop", NUDGE, 1)
    assert (await play(Lines(" "), Lines("Hi"))).ending == "agent_error"
    assert (await play(Lines("Hello"), Lines(""))).ending == "infrastructure_error"


async def test_a_user_that_spoke_beside_its_call_and_then_falls_silent_is_heard():
    agent = Lines("Hello")
    episode = await play(agent, Lines(("Checking my inbox", INBOX), "", "###STOP###"))
    assert (episode.ending, agent.views[0][-1]) == ("user_stop", "Checking my inbox")


async def test_an_episode_that_never_ends_times_out():
    assert (await play(Lines("And?"), Lines("More"), Rules(max_steps=None), timeout=0.05)).ending == "timeout"


async def test_a_bug_in_a_tool_is_not_the_agents_fault():
    @tool("read")
    def get_users(world):
        raise RuntimeError("our bug")

    suite = builtin_suite("mock")
    suite = replace(suite, domain=replace(suite.domain, agent_tools=[get_users]))
    episode = await play(Lines((None, USERS)), Lines("Hi"), suite=suite)
    assert episode.ending == "infrastructure_error"
    assert "our bug" in episode.problem


def test_a_scenario_is_laid_out_as_the_reference_lays_it_out():
    instructions = {"domain": "mock", "reason_for_call": "One\n\nTwo", "task_instructions": "Be brief"}
    assert scenario_text(UserScenario(persona="Shy", instructions=instructions)) == (
        "Persona:\n\tShy\nInstructions:\n\tDomain: mock\n\tReason for call:\n\t\tOne\n\n\t\tTwo"
        "\n\tTask instructions:\n\t\tBe brief"
    )


def test_braces_in_a_policy_stay_as_they_are():
    assert fill("{policy} {ticket} {other}", policy="{ticket}", ticket="T") == "{ticket} T {other}"
