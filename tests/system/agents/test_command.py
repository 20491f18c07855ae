"""`cmd:` and `chat:` agents, and presets of users' own."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from client.agents.preset import PRESETS, Preset
from client.agents.processes.program import as_text, split_command
from client.agents.talk import OVER
from servers.core import InputError
from tests.support.agents import (
    PROGRAMS,
    one_episode,
    printed,
    python_command,
    run_agent,
    solution,
    speech,
    user_saying,
)
from tests.support.cli import evaluator
from tests.support.data import builtin_suite

START, END = ["start_conversation", {}], ["end_conversation", {}]
SECRET = "Very-Secret-0123"


def say(text):
    return ["send_message_to_user", {"message": text}]


def talk(*calls, user=("Hello.", "Yes."), flags=()):
    command = shlex.join([sys.executable, "-S", str(PROGRAMS / "talker.py"), json.dumps(calls)])
    with user_saying(*user) as user_flags:
        return one_episode(f"cmd:{command}", *user_flags, *flags)


def test_a_command_talks_through_tools_and_is_told_when_it_is_over():
    episode, verdict = talk(START, say("Shall I?"), *solution(), say("Done."), ["get_users", {}], say("Hello?"), END)
    first, second, *_, last, late_call, late_message, hang_up = printed(episode)
    assert [first, second, last, hang_up] == [["Hello.", False], ["Yes.", False], [OVER, False], [OVER, False]]
    assert all(error and "has ended" in text for text, error in (late_call, late_message))
    assert (episode.ending, verdict.reward, speech(episode, "assistant")) == ("user_stop", 1, ["Shall I?", "Done."])
    assert (len(episode.calls), episode.notes, episode.agent_usage.cost) == (len(solution()), [], None)


@pytest.mark.parametrize("leaving", [[END], []], ids=["end_conversation", "exit 0"])
def test_an_agent_that_hangs_up_first_is_graded(leaving):
    episode, verdict = talk(START, *solution(), *leaving)
    assert (episode.ending, verdict.reward) == ("agent_stop", 1)


def test_misuse_of_the_talking_tools_is_explained_and_costs_no_turn():
    episode, _ = talk(say("Hi"), START, START, ["send_message_to_user", {}], say(["Hi"]), say("Hi"))
    early, first, again, missing, mistyped, sent = printed(episode)
    assert early == ["Error: Call start_conversation first, to read the user's first message.", True]
    assert first == again == ["Hello.", False]
    assert all(error and "message" in text for text, error in (missing, mistyped))
    assert sent == ["Yes.", False]


def test_an_argument_that_the_harness_adds_does_not_cost_the_task():
    calls = [[name, arguments | {"wait_for_previous": True}] for name, arguments in (START, *solution(), say("Done."))]
    assert talk(*calls, user=["Hello."])[1].reward == 1


def test_an_episode_without_a_call_is_flagged():
    finished = evaluator("run", "--server", "mock", "--agent", "chat:echo Done.", "--user", "reference", "--json")
    assert "no tool call of the agent's reached the server in 5 of 5 episodes" in finished.json["warnings"][0]


def test_a_program_starts_with_the_policy_its_url_and_nothing_else(monkeypatch):
    monkeypatch.setenv("NOT_NAMED", "1")
    monkeypatch.setenv("NAMED", "2")
    code = """import json, os, sys
env = dict(os.environ)
files = [open(env[name]).read() for name in ("TAU_MCP_CONFIG", "TAU_POLICY_FILE")]
print(json.dumps([env, sys.argv[1:], files, os.listdir() + os.listdir(env["HOME"]), os.getcwd()]))"""
    command = python_command(code, "--url={mcp_url}", "{mcp_config}", "{policy_file}", "{prompt}", '{"a": "$HOME"}')
    episode, _ = one_episode(f"cmd:{command}", "--agent-env", "NAMED", "--agent-env", "GIVEN=3")
    env, arguments, (config, policy), leftovers, folder = printed(episode)
    ours = {"HOME", "TMPDIR", "NO_COLOR", "TAU_MCP_URL", "TAU_MCP_CONFIG", "TAU_POLICY_FILE"}
    base_urls = "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"
    assert env.keys() - {"PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ"} == {*ours, *base_urls, "NAMED", "GIVEN"}
    assert (env["NAMED"], env["GIVEN"], policy, leftovers) == ("2", "3", builtin_suite("mock").policy, [])
    assert json.loads(config) == {"mcpServers": {"tau": {"type": "http", "url": env["TAU_MCP_URL"]}}}
    assert arguments[:3] == [f"--url={env['TAU_MCP_URL']}", env["TAU_MCP_CONFIG"], env["TAU_POLICY_FILE"]]
    assert policy in arguments[3] and "start_conversation" in arguments[3]
    assert arguments[4] == '{"a": "$HOME"}'
    assert not Path(folder).exists()


def test_values_given_for_the_environment_are_never_saved_or_printed():
    Path("agent.sh").write_text('echo "$PLAIN"; test -e turn && echo "$PLAIN" >&2 && exit 1; touch turn')
    with user_saying("Hello.", "Yes.") as user:
        finished = run_agent("chat:sh agent.sh", *user, "--num-tasks", 1, "--agent-env", f"PLAIN={SECRET}", "PIN=x1y")
    written = "".join(path.read_text() for path in Path("runs").rglob("*.*") if path.is_file())
    assert "[hidden]" in finished.out
    assert not any(value in written + finished.out + finished.err for value in (SECRET, "PIN=x1y"))


def test_models_and_paths_in_the_environment_stay_readable_and_a_resume_keeps_the_model():
    Path("agent.sh").write_text('echo "I am $AGENT_MODEL"')

    def run(model, *more):
        flags = ["--num-tasks", 1, "--out", "run", "--agent-env", f"AGENT_MODEL={model}", f"PYTHONPATH={Path.cwd()}"]
        return run_agent(f"chat:sh {Path.cwd()}/agent.sh", *flags, *more)

    assert run("acme-small-2026").status == 0
    assert "I am acme-small-2026" in Path("run/episodes.jsonl").read_text()
    assert "[hidden]" not in Path("run/run.json").read_text()
    assert run("acme-large-2026", "--resume", "--num-trials", 2).refused("acme-small-2026", "acme-large-2026")


def test_a_key_in_a_header_of_the_command_is_not_saved_and_a_crash_is_told_once():
    finished = run_agent("cmd:sh -c 'echo boom; exit 1' -H 'Authorization: Bearer Header-key-03'", "--out", "run")
    assert "Header-key-03" not in finished.out + "".join(path.read_text() for path in Path("run").iterdir())
    episodes, _, summary = finished.out.partition("No score")
    assert (episodes.count("its output ends with"), "boom" in summary, "\\n" in finished.out) == (5, True, False)


def test_keys_in_the_command_are_not_saved():
    finished = run_agent(
        "chat:echo --api-key First-key-01 --token=Second-key-02", "--user", "reference", "--out", "run"
    )
    assert finished.status == 0
    assert "-key-0" not in finished.out + Path("run/run.json").read_text() + Path("run/episodes.jsonl").read_text()


def test_relative_paths_in_a_command_work_from_the_empty_folder():
    Path("bin").mkdir()
    Path("bin/agent").write_text('#!/bin/sh\ncat "$1" "${2#--also=}"; echo "$3"')
    Path("bin/agent").chmod(0o755)
    Path("reply.txt").write_text("ok ")
    episode, _ = one_episode("chat:bin/agent reply.txt --also=./reply.txt bin", "--user", "reference")
    assert speech(episode, "assistant") == ["ok ok bin"]


@pytest.mark.parametrize("how", ["{prompt}", ""], ids=["argument", "stdin"])
def test_a_chat_program_gets_the_users_words_as_text(how):
    code = "import sys; print(sys.argv[1], repr(sys.argv[2] if sys.argv[2:] else sys.stdin.read()[:-1]))"
    first, later = (f"{python_command(code, name)} {how}" for name in ("first", "later"))
    words = "$(touch x); {mcp_url} 'é\n"
    with user_saying("--version", words + "\0.") as user:
        episode, _ = one_episode(f"chat:{first}", "--agent-continue", later, *user)
    assert speech(episode, "assistant") == ["first ' --version'", f"later {words + '.'!r}"]


def test_a_preset_of_ones_own_is_a_file():
    Path("mine").mkdir()
    Path("mine/agent.sh").write_text('echo "$1 $2 $MOOD $(cat ~/.config/agent.json)"')
    Path("mine/agent.toml").write_text("""
        command = ["sh", "{here}/agent.sh"]
        model_arguments = ["--model", "{model}"]
        provider = "acme"
        env = {MOOD = "glum", QUOTE = 'say "hi"'}
        files = {".config/agent.json" = '{"greeting": "{QUOTE}"}'}
    """)
    flags = ["--agent-llm", "acme/big", "--agent-env", "MOOD=glad", "--user", "reference"]
    episode, _ = one_episode("preset:mine/agent.toml", *flags)
    assert speech(episode, "assistant") == [r'--model big glad {"greeting": "say \"hi\""}']


def test_five_presets_come_with_it_and_each_sets_the_system_prompt():
    assert list(PRESETS) == ["claude", "codex", "gemini", "opencode", "qwen"]
    for preset in map(Preset.read, PRESETS.values()):
        assert preset.has_policy and "{policy" in preset.model_dump_json()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["cmd:no-such-program --flag"], "'no-such-program' was not found"),
        (["chat:sh", "--agent-continue", "no-such-program"], "'no-such-program' was not found"),
        (["codex", "--agent-env", "PATH=/nonexistent"], "'codex' was not found"),
        ([f"cmd:KEY={SECRET} sh"], "use --agent-env"),
        (["cmd:sh -c 'echo"], "no closing quotation"),
        (["cmd: "], "empty"),
        (["chat:sh -c 'echo {prompt}'"], "whole argument"),
        (["cmd:sh {model}"], "--agent-llm"),
        (["cmd:sh", "--agent-continue", "sh"], "only for an agent that is written as chat:"),
        (["cmd:sh", "--agent-env", "NOT_SET_ANYWHERE"], "NOT_SET_ANYWHERE, which is not set"),
        (["cmd:sh", "--agent-env", SECRET], "NAME=VALUE"),
        (["cmd:sh", "--agent-timeout", "0"], "greater than 0"),
        (["preset:none.toml"], "cannot be read"),
        (["kodex"], "codex"),
    ],
)
def test_an_agent_that_cannot_work_is_refused_before_the_first_episode(arguments, words):
    finished = run_agent(*arguments)
    assert finished.refused(words), finished.err
    assert SECRET not in finished.err
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("command = [", "not valid TOML"),
        ("command = []", "command"),
        ('command = ["sh"]\nresum = []', "resum"),
        ('command = ["sh"]\nfiles = {"../x" = ""}', "not inside"),
        ('command = ["sh"]\nkeys = ["NOT_SET_ANYWHERE"]', "set NOT_SET_ANYWHERE"),
    ],
)
def test_a_bad_preset_is_refused(text, words):
    Path("mine.toml").write_text(text)
    assert run_agent("preset:mine.toml").refused("mine", words)


@given(st.text())
def test_any_command_line_is_split_or_refused(line):
    try:
        assert len(split_command(line)) == len(shlex.split(line))
    except InputError as error:
        assert "command" in str(error)


@given(st.text(st.characters()))
def test_any_text_can_be_an_argument_and_is_no_flag(text):
    assert b"\0" not in as_text(text).encode()
    assert not as_text(text).startswith("-")
