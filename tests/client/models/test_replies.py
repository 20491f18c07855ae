"""What real providers' replies hold, and what they are sent back, with a mock of each provider."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from client.transcript import NUDGE
from servers.core.message import without_reasoning
from tests.support.cli import evaluator
from tests.support.model_server import Failure, calls, says
from tests.support.providers import PROVIDERS, provider_server, short_episode
from tests.support.runs import APPROVAL, run, saved_episodes, then

pytestmark = pytest.mark.usefixtures("either_path")

LOOK_UP = ("get_users", {})
FORMATS = ("openai", "responses", "anthropic", "bedrock", "gemini", "ollama")
"""The other providers copy OpenAI's."""


def play(name, agent=(), user=(), flags=(), **arguments):
    """One episode in which each party gives these replies first. Gives the run, the episode and the mock."""
    scripts = {True: then(agent, short_episode), False: then(user, short_episode)}
    with provider_server(name, lambda asked: scripts[asked.is_agents](asked)) as server:
        finished = run(*server.flags(**arguments), "--num-tasks", 1, *flags)
    assert server.refused == []
    return finished, saved_episodes()[0], server


def sent(server, to_agent=True):
    return [asked.request for asked in server.asked if asked.is_agents == to_agent]


def warnings(finished):
    return " ".join(json.loads(finished.out)["warnings"])


@pytest.mark.parametrize("name", PROVIDERS)
@pytest.mark.slow
def test_an_episode_with_reasoning_blank_arguments_and_nudges_keeps_every_providers_rules(name):
    thinking = {"reasoning_effort": "low"} if name in ("anthropic", "bedrock") else {}
    replies = [says(None), calls(("get_users", ""), reasoning_content="PRIVATE"), says(None), says(None)]
    _, episode, server = play(name, [*replies, calls(LOOK_UP, reasoning_content="PRIVATE")], **thinking)
    assert episode["ending"] == "user_stop"
    assert [(call["tool"], call.get("error")) for call in episode["calls"]] == [("get_users", None)] * 2
    assert [str(request).count(NUDGE) for request in sent(server)] == [0, 1, 1, 2, 3, 3]
    assert "PRIVATE" not in str(sent(server, False)) and NUDGE not in str(sent(server, False))


def test_an_export_shows_the_nudges_that_the_agent_saw():
    _, _, server = play("openai", [says(None)])
    evaluator("export", "run", "--format", "chat", "--split", "all", "--out", "chat.jsonl")
    exported = json.loads(Path("chat.jsonl").read_text())["messages"]
    assert exported[3] == sent(server)[-1]["messages"][3] == {"role": "user", "content": NUDGE}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [*((name, {}) for name in FORMATS), *((name, {"reasoning_effort": "low"}) for name in ("anthropic", "bedrock"))],
)
@pytest.mark.slow
def test_solo_runs_on_every_provider(name, arguments):
    _, episode, _ = play(name, [calls(LOOK_UP), calls(("done", {}))], flags=["--solo"], **arguments)
    assert (episode["ending"], len(episode["calls"])) == ("agent_stop", 1)


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("Hmm.</think>\n\nHello.", "Hello."),
        ("\n<think>Hmm.</think>Hello.<thinking>Hmm.</thinking> Bye.", "Hello. Bye."),
        ("<think>Hmm.</think>More.</think>Hello.", "Hello."),
        ("[THINK]Hmm.[/THINK]Hello.", "Hello."),
        ("Hmm.</seed:think>Hello.", "Hello."),
        ("<think>Hmm, and", ""),
        (" I think <b>so</b>. ", " I think <b>so</b>. "),
    ],
)
def test_reasoning_is_told_from_speech(text, spoken):
    assert without_reasoning(text) == spoken


@given(st.lists(st.sampled_from(["<think>", "</think>", "a", " "])).map("".join))
def test_what_ends_in_a_closing_tag_is_never_spoken(text):
    assert "SECRET" not in without_reasoning(f"{text}SECRET</think>{text}")
    assert "think>" not in without_reasoning(text)


def test_reasoning_in_the_text_reaches_only_its_own_model_and_ends_nothing():
    agent, user = [says("AGENTS</think>Well?")], [says("USERS, then ###STOP###</think>Hello.")]
    _, episode, server = play("vllm", agent, user)
    assert [message["content"] for message in episode["messages"][1:3]] == ["Hello.", "Well?"]
    assert "AGENTS" in str(sent(server)) and "AGENTS" not in str(sent(server, False))
    assert "USERS" not in str(sent(server)) and len(episode["calls"]) == 1


@pytest.mark.parametrize(
    ("name", "reply", "reason"),
    [
        *((name, says("All done. An", finish_reason="length"), "length") for name in FORMATS),
        *((name, says("All done.", finish_reason="content_filter"), "content_filter") for name in ("azure", "bedrock")),
        *((name, says(None, refusal="All done. No."), "refusal") for name in ("openai", "responses")),
        ("anthropic", says("All done.", finish_reason="refusal"), "refusal"),
    ],
)
def test_an_agents_reply_that_ended_early_is_saved_so_named_and_counted(name, reply, reason):
    finished, episode, _ = play(name, [reply])
    assert episode["messages"][2]["finish_reason"] == reason
    assert "in 1 of 1 episodes, a reply of the agent" in warnings(finished) and reason in warnings(finished)
    assert reason in json.loads(finished.out)["episodes"][0]["explanation"]


@pytest.mark.parametrize(("name", "reason"), [("openai", "length"), ("gemini", "content_filter")])
def test_an_agent_that_never_gets_a_word_out_fails_under_that_cause(name, reason):
    finished, episode, _ = play(name, [says(None, finish_reason=reason)] * 3)
    assert episode["ending"] == "agent_error" and reason in episode["problem"] and reason in warnings(finished)
    assert json.loads(finished.out)["causes"] == {"limit": 1}


@pytest.mark.parametrize("reply", [says("I want", finish_reason="length"), says(None, refusal="No.")])
def test_a_users_reply_that_ended_early_is_an_error_and_is_not_kept_in_the_cache(reply):
    with provider_server("openai", then([reply], short_episode)) as server:
        flags = [*server.flags(), "--num-tasks", 1, "--cache", "replies"]
        finished = run(*flags)
        assert saved_episodes()[0]["ending"] == "infrastructure_error"
        assert "a reply of the user" in saved_episodes()[0]["problem"] and "a reply of the user" in warnings(finished)
        assert json.loads(run(*flags, "--resume").out)["graded"] == 1


def test_a_judges_reply_that_ended_early_is_an_error_and_its_reasoning_is_not_its_answer(judged):
    replies = [APPROVAL | {"finish_reason": "length"}, says('{"results": []}</think>' + APPROVAL["content"])]
    with provider_server("openai", lambda asked: replies.pop(0)) as judge, provider_server("openai") as server:
        flags = [*server.flags(), "--num-tasks", 1, *judged, *judge.flags("judge")]
        assert "a reply of the judge was cut off" in run(*flags).out
        assert json.loads(run(*flags, "--resume").out)["graded"] == 1


GROQS = {"message": "Failed to call a function.", "type": "invalid_request_error", "code": "tool_use_failed"}
HUGE = ['{"a": ' + "1" * 5000 + "}", '{"a": ' + "[" * 5000 + "]" * 5000 + "}"]


@pytest.mark.parametrize(
    ("name", "replies"),
    [
        *((name, [calls(("get_users", arguments)) for arguments in HUGE]) for name in FORMATS),
        ("gemini", [says(text, finish_reason="MALFORMED_FUNCTION_CALL") for text in (None, "Let me see.")]),
        ("groq", [Failure(400, body={"error": GROQS})] * 2),
        ("openai", [Failure(400, body={"error": GROQS}), calls(("get users<|channel|>", {}))]),
        ("bedrock", [says(None, finish_reason="malformed_tool_use")] * 2),
        ("ollama", [Failure(500, "error parsing tool call: raw='{'")] * 2),
    ],
)
def test_a_call_that_cannot_be_read_is_the_models_own_tool_error(name, replies):
    _, episode, server = play(name, [*replies, replies[0]], flags=["--max-errors", 3])
    assert (episode["ending"], episode["agent_usage"]["requests"]) == ("too_many_errors", 3)
    assert "needs a JSON object" in str(sent(server)[1]) and len(sent(server)) == 3


@pytest.mark.slow
def test_a_reply_that_came_as_an_error_is_not_free():
    _, episode, _ = play("gemini", [says(None, finish_reason="MALFORMED_FUNCTION_CALL")], flags=["--max-errors", 1])
    assert episode["agent_usage"]["cost"] > 0


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "get_users", "arguments": {}}</tool_call>',
        '[TOOL_CALLS][{"name": "get_users"}]',
        '{"name": "get_users", "parameters": {}}',
        "I will call the tool.",
    ],
)
def test_a_tool_call_written_as_text_gives_a_warning(text):
    finished, _, _ = play("vllm", [says(text)])
    assert ("no tool parser" in warnings(finished)) == ("get_users" in text)


def test_a_model_that_never_calls_a_tool_may_have_a_chat_template_that_hides_them():
    finished, _, _ = play("vllm", [says("All done.")])
    assert "chat template" in warnings(finished)


def test_the_responses_api_gets_its_items_back_and_its_commentary_is_not_spoken():
    call = calls(("get_users", "{ }"), commentary="Looking.", reasoning_content="Hmm.")
    _, episode, server = play("responses", [call, says("Found.", commentary="Wrapping up.")])
    last = sent(server)[-1]
    kinds = [item.get("phase") or item["type"] for item in last["input"]]
    kinds = kinds[kinds.index("reasoning") :][:6]
    assert kinds == ["reasoning", "commentary", "function_call", "function_call_output", "commentary", "final_answer"]
    assert episode["messages"][4]["content"] == "Found." and "Wrapping" not in str(sent(server, False))
    assert {tool["strict"] for tool in last["tools"]} == {False}


def test_tools_are_not_strict_where_litellm_chooses_the_responses_api_by_itself():
    with provider_server("responses") as server:
        run(*server.flags(model="openai/gpt-5.4", reasoning_effort="low"), "--user", "scripted", "--num-tasks", 1)
    assert {tool["strict"] for tool in sent(server)[0]["tools"]} == {False}


@pytest.mark.parametrize(("count", "ending", "made"), [(128, "user_stop", 128), (2000, "agent_error", 0)])
def test_too_many_calls_in_one_reply_are_the_agents_fault_and_none_runs(count, ending, made):
    _, episode, _ = play("openai", [calls(*[LOOK_UP] * count)])
    assert (episode["ending"], len(episode.get("calls", []))) == (ending, made)
