"""Nothing is lost between the command line and the screen, and nothing on the screen is a command."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator import Harness, TauBench
from servers.core.io.printing import plain, plain_json
from servers.core.serving import standalone
from servers.mock import DOMAIN
from tests.support.cli import evaluator

COMMANDS = "::error::boom\n  ::stop-commands::x\nsee ##[error]a ##vso[task.complete] ##teamcity[message]\n--- group"
A_COMMAND = re.compile(r"^\s*::|##[a-z]*\[|^--- ", re.MULTILINE)


@pytest.mark.parametrize(
    "command",
    [
        "tasks --server airline --server retail",
        "tasks --server airline --domain retail",
        "run --server mock --seed 300 --seed 1",
        "serve --server mock --side agent --side user",
        "tasks --server mock --num-tasks 1 --num-tasks 2",
        "compare a b --score reward --score strict",
        "export a --format csv --format chat",
    ],
)
def test_a_second_value_for_a_flag_is_refused(command):
    assert evaluator(*command.split()).refused(command.split()[-2], "more than once")


def test_lists_add_up_and_the_same_value_may_be_repeated():
    first, second = (task.id for task in TauBench("mock").tasks()[:2])
    flags = "--server", "mock", "--json"
    assert evaluator("tasks", *flags, *flags, "--task-ids", first, "--task-ids", second).json["count"] == 2


def test_one_file_cannot_hold_two_formats():
    assert evaluator("run", "--server", "mock", "--junit", "out", "--csv", "./out").refused("two formats")


def test_no_command_prints_an_agents_text_as_a_log_command():
    async def agent(conversation):
        async for _ in conversation:
            conversation.say(COMMANDS)
        raise RuntimeError(COMMANDS)

    def crasher(conversation):
        raise RuntimeError(COMMANDS)

    task = Harness(agent, TauBench("mock"), num_tasks=1, out="said").run().tasks[0].id
    Harness(crasher, TauBench("mock"), num_tasks=1, out="crashed").run()
    outputs = [
        evaluator("show", "said", task),
        as_json := evaluator("show", "said", task, "--json"),
        evaluator("grade", "crashed"),
        evaluator("compare", "crashed", "crashed"),
        evaluator("show", "said", "--trial", COMMANDS),
        evaluator("export", "said"),
        evaluator("export", "said", "--format", "chat", "--split", "all"),
        *(evaluator("export", "crashed", "--format", name) for name in ("junit", "markdown", "csv")),
    ]
    for finished in outputs:
        assert "boom" in finished.out + finished.err
        assert not A_COMMAND.search(finished.out + finished.err)
    assert COMMANDS in [message["content"] for message in as_json.json["episodes"][0]["messages"]]


@given(st.lists(st.sampled_from(["#", "##", "[", "vso", ":", "::", " ", "\n", "\r", "\\", "--- "])).map("".join))
def test_escaping_leaves_no_command_and_keeps_the_value_of_json(text):
    as_json = plain_json(json.dumps(text))
    assert not A_COMMAND.search(f"{plain(text)}\n{as_json}")
    assert json.loads(as_json) == text


def test_a_standalone_server_refuses_a_second_value_too(capsys):
    with pytest.raises(SystemExit, match="2"):
        standalone.main(DOMAIN, ["--task", "a", "--task", "b"])
    assert "--task was given more than once" in capsys.readouterr().err
