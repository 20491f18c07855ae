"""Fixtures that write run folders with chosen results, without playing them."""

from pathlib import Path

import pytest

from evaluator.grading import Verdict
from evaluator.storage.folder import RunFolder
from tests.support.cli import evaluator

HOSTILE = (
    "=cmd() </script><!--<img src=x onerror=\"document.title='hacked'\"> ]]> & \x1b[2J\x00\ufffe\ud800\u202e [red] `"
    "\n```\n# heading [link](https://example.com) @someone | $data é"
)


@pytest.fixture(scope="session")
def takes(tmp_path_factory):
    """The 50 built-in airline tasks, each played well (`1`) and not at all (`0`)."""
    folders = {}
    for mark, agent in {"1": "reference", "0": "noop"}.items():
        folders[mark] = RunFolder(tmp_path_factory.mktemp(agent))
        evaluator("run", "--server", "airline", "--agent", agent, "--out", folders[mark].path)
    episodes = {mark: {pair[0].task_id: pair for pair in folder.episodes()} for mark, folder in folders.items()}
    return folders["0"].header(), list(folders["0"].tasks().values()), episodes


@pytest.fixture
def make_run(takes):
    """Writes a run folder. Each task's string has a mark for each trial: 1, 0, E for an outage, or - if not run.

    `edit` may change each episode and its verdict, `options` those of the run, and `retouch` each task.
    """
    header, tasks, episodes = takes

    def make(name, marks, edit=lambda episode, verdict: None, retouch=lambda task: task, **options):
        trials = len(marks[0])
        settings = header.options.model_copy(update={"agent": "llm:model", "num_trials": trials, **options})
        planned = header.model_copy(update={"options": settings, "planned": len(marks) * trials})
        chosen = [retouch(task) for task in tasks[: len(marks)]]
        with RunFolder(Path(name)).starting(planned, chosen) as log:
            for original, task, row in zip(tasks, chosen, marks, strict=False):
                for trial, mark in enumerate(row):
                    episode, verdict = episodes["1" if mark == "1" else "0"][original.id]
                    episode = episode.model_copy(
                        update={"id": f"{task.id}.{trial}", "task_id": task.id, "trial": trial}
                    )
                    verdict = verdict.model_copy()
                    if mark == "E":
                        episode.ending, episode.problem = "infrastructure_error", "the provider is down"
                        verdict = Verdict(error=episode.problem)
                    edit(episode, verdict)
                    if mark != "-":
                        log.add(episode, verdict)
        return name

    return make


@pytest.fixture
def hostile():
    return HOSTILE


@pytest.fixture
def hostile_run(make_run):
    """Markup, escapes and formulas stand wherever a model or a task file can put text."""

    def edit(episode, verdict):
        episode.messages = [message.model_copy(update={"content": HOSTILE}) for message in episode.messages]
        episode.notes, episode.agent_output = [HOSTILE], HOSTILE
        verdict.explanation, verdict.conduct, verdict.simulator_faults = HOSTILE, [HOSTILE], [HOSTILE]

    def retouch(task):
        text = HOSTILE.replace("\ud800", "")
        return task.model_copy(update={"id": text + task.id, "tags": [text]})

    return make_run("hostile", ["01", "00"], edit, retouch, agent=HOSTILE.replace("\ud800", ""))
