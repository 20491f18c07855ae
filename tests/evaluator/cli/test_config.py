"""`run --config FILE`."""

import json
from argparse import Namespace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.cli.config import apply_config
from evaluator.cli.parsers import build_parsers
from evaluator.options import RunOptions
from servers.core.errors import InputError
from tests.support.cli import evaluator

RUN = build_parsers()[1]["run"]
CONFIG = """
domain = "mock"
agent = ["noop", "reference"]
num-trials = 2
num_tasks = 1
fail_under = "90%"
score = "strict"
json = true
"""


def configured(text, *flags, encoding="utf-8"):
    Path("tau.toml").write_text(text, encoding)
    return evaluator("run", "--config", "tau.toml", *flags)


def options(text, *flags):
    Path("tau.toml").write_text(text)
    args = RUN.parse_args(flags)
    apply_config(Path("tau.toml"), RUN, args)
    return args


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_holds_any_flag(encoding):
    finished = configured(CONFIG, encoding=encoding)
    assert (finished.status, finished.json["planned"]) == (1, 4) and "by strict" in finished.err


def test_a_flag_wins_even_with_its_default_value_and_replaces_a_list():
    args = options(CONFIG, "--agent", "human", "--num-trials", "1", "--score", "reward")
    assert (args.agent, args.num_trials, args.score, args.num_tasks) == (["human"], 1, "reward", 1)


def test_tables_and_numbers_mean_what_they_would_after_a_flag():
    args = options('task_ids = [1, "b"]\nagent_env = { A = "x", B = 2 }\n[agent_llm_args]\ntemperature = 0.5')
    assert (args.task_ids, args.agent_env, args.agent_llm_args) == (["1", "b"], ["A=x", "B=2"], {"temperature": 0.5})


def test_paths_start_from_the_folder_of_the_file():
    Path("ci").mkdir()
    Path("ci/bot.js").touch()
    Path("ci/tau.toml").write_text(
        'server = ["mock", "rooms.toml"]\nsuite = "tasks.yaml"\npolicy = "none"\ndata = "/data"\ncache = "~/replies"\n'
        'agent = ["python:a.py:f", "cmd:node bot.js {mcp_url}", "llm:openai/x"]\nagent_python = "python3"\n'
        'out = "out"\ncsv = "a.csv"\nbaseline = "main"'
    )
    args = RUN.parse_args(["--baseline", "typed"])
    apply_config(Path("ci/tau.toml"), RUN, args)
    assert (args.server, args.suite) == (["mock", "ci/rooms.toml"], "ci/tasks.yaml")
    assert args.agent == ["python:ci/a.py:f", f"cmd:node {Path.cwd()}/ci/bot.js '{{mcp_url}}'", "llm:openai/x"]
    assert (args.out, args.csv, args.baseline) == ("ci/out", Path("ci/a.csv"), "typed")
    assert (args.policy, args.data, args.cache, args.agent_python) == ("none", "/data", "~/replies", "python3")


def test_a_quoted_number_among_a_models_arguments_is_a_number():
    args = options('[agent_llm_args]\ntemperature = "0.5"\nmax_tokens = "100"\napi_version = "2024"')
    sent = RunOptions.of(agent_llm_args=args.agent_llm_args).agent_llm_args
    assert json.dumps(sent) == '{"temperature": 0.5, "max_tokens": 100, "api_version": "2024"}'
    assert configured('server = "mock"\nuser_llm_args.timeout = "soon"').refused("timeout: expected a number")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("num_trails = 2", "unknown key 'num_trails'; nearest: num_trials"),
        ("# nothing yet", "holds no options"),
        ("num_trials = 0", "num_trials: expected a whole number"),
        ("seed = 1.5", "seed: expected a whole number"),
        ("solo = 'no'", "solo: expected true or false"),
        ("user = ['a', 'b']", "user: expected one value"),
        ("out = true", "out: expected one value"),
        ("server = []", "server: the list is empty"),
        ("score = 'best'", "choose reward or strict"),
        ("server = 'mock'\ndomain = 'retail'", "server and domain are the same option"),
        ("server = mock", "not valid TOML: Invalid value (at line 1"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * (2 << 20), "larger than the limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_file(text, words):
    assert configured(text).refused("tau.toml: ", words)


@given(st.sampled_from(RUN._actions[1:]), st.recursive(st.booleans() | st.integers() | st.text("a1%{}-"), st.lists))
def test_any_value_of_any_key_is_taken_or_refused_by_name(tmp_path_factory, action, value):
    key, path = action.option_strings[0].removeprefix("--"), tmp_path_factory.getbasetemp() / "any.toml"
    path.write_text(f"{key} = {json.dumps(value)}")
    args = Namespace(**{each.dest: each.default for each in RUN._actions})
    try:
        apply_config(path, RUN, args)
    except InputError as error:
        assert key in str(error)
    else:
        assert isinstance(getattr(args, action.dest), list) == (action.nargs == "+")
