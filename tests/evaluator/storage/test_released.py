"""Run folders that the release wrote. They stand for those that users keep, so they are never written anew."""

import shutil
from pathlib import Path

from tests.support.cli import evaluator

RELEASED = Path(__file__).parent / "released"


def test_a_folder_of_format_1_opens():
    shutil.copytree(RELEASED / "format-1", "run")
    shown = evaluator("show", "run", "--json").json
    assert [episode["reward"] for episode in shown["episodes"]] == [1, 0, None]
    assert shown["usage"]["agent"]["input_tokens"] == 400
    assert evaluator("report", "run").status == evaluator("export", "run").status == 0
    assert [episode["reward"] for episode in evaluator("grade", "run", "--json").json["episodes"]] == [1, 0, None]


def test_a_folder_of_a_later_format_is_refused():
    Path("run").mkdir()
    Path("run/run.json").write_text('{"format": 2}')
    assert evaluator("grade", "run").refused("format 2", "upgrade")
