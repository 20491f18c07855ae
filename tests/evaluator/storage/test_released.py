"""Run folders that release 0.1.0 wrote. They stand for those that users keep, so they are never written anew.

Their reports are left out, and `{here}` stands for the folder in which they were made.
"""

import shutil
from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.model_server import model_server, small_talk
from tests.support.runs import played_by, saved_lines

RUNS = {
    "airline": ("--server airline --num-tasks 1 --user scripted", [1]),
    "banking": ("--server banking --num-tasks 1 --user scripted", [1]),
    "retail": ("--server retail --num-tasks 1 --user scripted", [1]),
    "telecom": ("--server telecom --num-tasks 1", [1]),
    "noop": ("--server mock --num-tasks 2 --agent noop", [0, 0]),
    "fork": ("--from noop:0.0 --at-turn 3 --agent reference", [1]),
    "task-file": ("--server mock --suite tasks.yaml", [1]),
    "model": ("--server mock --num-tasks 1 --max-cost 1", [0]),
}
"""By folder: the flags that made it, and its rewards. In `model`, a scripted model played both parties."""


@pytest.fixture(autouse=True)
def _copies():
    shutil.copytree(Path(__file__).parent / "released", ".", dirs_exist_ok=True)
    for path in Path().glob("*/*.json*"):
        path.write_bytes(path.read_bytes().replace(b"{here}", bytes(Path.cwd())))


def rewards(*arguments):
    return [episode["reward"] for episode in evaluator(*arguments, "--json").json["episodes"]]


@pytest.mark.parametrize("name", [*RUNS, "outage"])
def test_a_released_folder_opens_and_gets_the_same_verdicts(name):
    expected = RUNS[name][1] if name in RUNS else [1, 0, None]
    assert rewards("show", name) == rewards("grade", name) == expected
    assert evaluator("report", name).status == evaluator("export", name).status == 0


def test_a_released_folder_keeps_its_token_counts():
    assert evaluator("show", "outage", "--json").json["usage"]["agent"]["input_tokens"] == 400


@pytest.mark.parametrize("name", RUNS)
def test_a_released_folder_resumes_with_a_second_trial_and_keeps_the_first(name):
    (flags, expected), before = RUNS[name], saved_lines(name)
    with model_server(small_talk) as server:
        model = played_by(server) if name == "model" else ()
        resumed = evaluator("run", *flags.split(), *model, "--out", name, "--resume", "--num-trials", 2)
    assert resumed.status == 0, resumed.err
    assert saved_lines(name)[: len(before)] == before
    assert len(saved_lines(name)) == 2 * len(before)
    assert rewards("show", name) == expected * 2


def test_a_folder_of_a_later_format_is_refused():
    Path("run").mkdir()
    Path("run/run.json").write_text('{"format": 2}')
    assert evaluator("grade", "run").refused("format 2", "upgrade")
