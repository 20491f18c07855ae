"""What has been played outlives a kill, and a folder of results is enough by itself."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.data import builtin_suite
from tests.support.model_server import model_server, small_talk
from tests.support.runs import APPROVAL, judged_by, played_by, run, saved_episodes

OWN_DOMAIN = '''
import asyncio
from typing_extensions import TypedDict
from servers.core import Domain, Suite, Task, World, tool

loops = []

class Lamp(TypedDict):
    on: bool

@tool("write", slow=True)
def switch_on(world: World) -> str:
    """Switch the lamp on."""
    try:
        loops.append(asyncio.get_running_loop())
    except RuntimeError:
        loops.append(None)
    world["lamps"]["hall"]["on"] = True
    return "On"

def builtin(domain, options):
    criteria = {"actions": [{"name": "switch_on", "arguments": {}}]}
    task = Task(id="light", user_scenario={"instructions": "You want light."}, evaluation_criteria=criteria)
    return Suite(domain, {"lamps": {"hall": {"on": False}}}, "Be quick.", [task])

DOMAIN = Domain("lamps", {"lamps": Lamp}, [switch_on], suites={"builtin": builtin})
'''


@pytest.fixture
def lamps(monkeypatch):
    Path("lamps.py").write_text(OWN_DOMAIN)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert evaluator("run", "--server", "lamps:DOMAIN", "--out", "run").status == 0
    yield sys.modules["lamps"]
    sys.modules.pop("lamps", None)


def rewards(*arguments):
    finished = evaluator(*arguments, "--json")
    assert finished.status == 0, finished.err
    return [episode["reward"] for episode in finished.json["episodes"]]


def test_a_conversation_is_on_disk_while_its_judge_is_pending_and_a_resume_only_judges_it(judged):
    def judge(request):
        if "expectedOutcomes" in str(request["messages"]) and not Path("as_a_kill_leaves_it").exists():
            shutil.copytree("run", "as_a_kill_leaves_it")
        return APPROVAL

    with model_server(small_talk) as talk, model_server(judge) as judging:
        flags = (*judged, "--num-tasks", 1, *played_by(talk), *judged_by(judging))
        assert run(*flags).status == 0
        shutil.rmtree("run")
        Path("as_a_kill_leaves_it").rename("run")
        (kept,) = saved_episodes()
        talk.requests.clear()
        assert run(*flags, "--resume").json["episodes"][0]["reward"] == 1
    assert saved_episodes()[-1]["messages"] == kept["messages"]
    assert not any(request.get("tools") for request in talk.requests)


def replace_by_a_copy():
    Path("run").rename("old")
    shutil.copytree("old", "run")


@pytest.mark.parametrize(
    "mishap",
    [
        lambda: shutil.rmtree("run"),
        replace_by_a_copy,
        lambda: Path("run/episodes.jsonl").write_text(""),
        lambda: Path("run/tasks.jsonl").unlink(),
    ],
)
def test_a_run_whose_folder_is_taken_away_stops_and_says_so(mishap):
    mishaps = [mishap]

    def script(request):
        if mishaps and Path("run").exists() and saved_episodes():
            mishaps.pop()()
        return small_talk(request)

    with model_server(script) as server:
        finished = run(*played_by(server), "--max-concurrency", 1, "--num-tasks", 3)
    assert finished.refused("was deleted"), finished.err
    assert "--resume" not in finished.err


@pytest.mark.parametrize(("server", "flags"), [("mock", ()), ("telecom", ("--solo",))])
def test_the_folder_and_its_export_are_enough_when_the_task_file_is_gone(server, flags):
    tasks = [task.model_dump(exclude_none=True) for task in builtin_suite(server).tasks[:2]]
    Path("mine.json").write_text(json.dumps(tasks))
    played = rewards("run", "--server", server, "--suite", "mine.json", *flags, "--out", "run")
    Path("mine.json").unlink()
    Path("run").rename("artifact")
    assert evaluator("export", "artifact", "--out", "export.json").status == 0
    assert evaluator("export", "artifact", "--format", "chat").status == 0
    for path in ("artifact", "export.json"):
        assert rewards("grade", path) == played == [1, 1]
        for command in (["show", path], ["report", path, "--out", "page.html"], ["compare", "artifact", path]):
            assert evaluator(*command).status == 0


def test_without_its_domains_code_a_run_still_opens_and_grade_says_that_its_verdicts_are_the_saved_ones(lamps):
    exported = evaluator("export", "run").json
    Path("lamps.py").unlink()
    del sys.modules["lamps"]
    assert evaluator("export", "run").json == exported
    for command in (["show", "run"], ["report", "run", "--out", "page.html"], ["compare", "run", "run"]):
        assert evaluator(*command).status == 0
    assert rewards("grade", "run") == [1]
    assert "nothing was graded again" in str(evaluator("grade", "run", "--json").json["warnings"])
    assert evaluator("grade", "run", "--judge", "none").refused("cannot be imported")


def test_a_slow_tool_never_runs_on_the_event_loop(lamps):
    """It runs for the agent, and for the targets of the episode and of the do-nothing floor."""
    assert len(lamps.loops) >= 3
    assert not any(lamps.loops)


def test_the_export_of_an_own_domain_is_graded_once_the_user_names_its_code(lamps):
    assert evaluator("export", "run", "--out", "export.json").status == 0
    assert evaluator("grade", "export.json").refused("--server")
    assert rewards("grade", "export.json", "--server", "lamps:DOMAIN") == [1]
