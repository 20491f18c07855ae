"""The report: one HTML file that works offline, and that is drawn by the scripts in `page/` from the data inside it.

Conversations and tasks are written as they come, in small compressed chunks. So memory does not grow with them here,
and the browser unpacks only the chunk that is clicked on.
"""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template, ascii_uppercase
from typing import Any

from evaluator.reports import phrases
from evaluator.results.compare import compare
from evaluator.results.grouping import Groups, group
from evaluator.results.records import Results
from evaluator.results.scoreboard import Scoreboard
from evaluator.results.table import table_of
from evaluator.storage.episode_log import episode_line, json_line
from evaluator.storage.folder import REPORT_FILE, RunFolder
from evaluator.storage.saved import SavedRun
from servers.core.errors import InputError
from servers.core.io.files import write_atomically
from servers.core.task import Task

MOST_EPISODES_WITH_PASSES = 5000
"""A larger run's report leaves out the conversations that pass both verdicts."""

_CHUNK_BYTES = 1 << 18
_STYLES = ("base", "overview", "plots", "grid", "drawer", "conversation")
_SCRIPTS = (
    *("core/dom", "core/wording", "core/terms", "core/shelves", "core/data", "core/address"),
    *("scores/plots", "scores/overview", "scores/standings"),
    *("tasks/search", "tasks/filters", "tasks/pairs", "tasks/grid"),
    *("drawer/markdown", "drawer/values", "drawer/task", "drawer/verdict", "drawer/transcript", "drawer/drawer"),
    "main",
)
_TASK_FIELDS = {"description", "user_scenario", "evaluation_criteria"}


def report(runs: Mapping[str, SavedRun]) -> Iterator[str]:
    return _page(_saved_runs(runs))


def with_report(run: SavedRun, results: Results) -> Results:
    """The results of a run that has just ended, with its folder and report. Failing to write one is a warning."""
    results = results.model_copy(update={"out": str(run.path)})
    try:
        write_atomically(run.path / REPORT_FILE, _page(_finished_run(run, results)))
        results.report = str(run.path / REPORT_FILE)
    except Exception as error:
        results.warnings.append(f"the results are saved, but there is no report: {error}")
    return results


def _finished_run(run: SavedRun, results: Results) -> Iterator[str]:
    """The saved lines are copied unparsed, which is what keeps this cheap."""
    left_out = {episode.id for episode in results.episodes if episode.passed_both and _is_large(run)}
    yield from _chunks("episodes-0", ((key, line) for key, line in RunFolder(run.path).lines() if key not in left_out))
    yield from _tasks(0, run, results)
    name = run.path.resolve().name
    yield from _indexes(group({name: run}), {name: results})


def _saved_runs(runs: Mapping[str, SavedRun]) -> Iterator[str]:
    results = {}
    for n, (name, run) in enumerate(runs.items()):
        board = Scoreboard(run)
        shown = (graded for graded in run.graded() if not (board.add(graded).passed_both and _is_large(run)))
        yield from _chunks(f"episodes-{n}", ((g.episode.id, episode_line(g.episode, g.verdict)) for g in shown))
        results[name] = board.results()
        yield from _tasks(n, run, results[name])
    yield from _indexes(group(runs), results)


def _is_large(run: SavedRun) -> bool:
    return run.header.planned > MOST_EPISODES_WITH_PASSES


def _tasks(n: int, run: SavedRun, results: Results) -> Iterator[str]:
    wanted = {episode.task_id for episode in results.episodes if not (episode.passed_both and _is_large(run))}
    return _chunks(f"tasks-{n}", (_task_line(task) for task in run.tasks.values() if task.id in wanted))


def _indexes(groups: Groups, results: Mapping[str, Results]) -> Iterator[str]:
    """All that the page needs before anything is clicked. Each run is compared with the first of its group."""
    numbers = {name: n for n, name in enumerate(results)}
    for names in groups.suites.values():
        for place, name in enumerate(names):
            letter = ascii_uppercase[place] if place < len(ascii_uppercase) else str(place + 1)
            comparison = _comparison(results[names[0]], results[name], letter) if place else None
            about = {"n": numbers[name], "name": name, "letter": letter, "comparison": comparison}
            yield _json("run", _index(results[name]) | about)
    yield _json("layout", {"groups": list(groups.suites.items()), "table": table_of(groups, results).model_dump()})


def _index(results: Results) -> dict[str, Any]:
    return results.model_dump(exclude={"out", "report"}) | {
        "title": phrases.title(results),
        "headline": phrases.headline(results),
        "facts": phrases.facts(results),
        "caveats": [*phrases.caveats(results), *results.warnings],
    }


def _json(kind: str, value: Mapping[str, Any]) -> str:
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" class="{kind}">{text}</script>\n'


def _task_line(task: Task) -> tuple[str, bytes]:
    return task.id, json_line(task, _TASK_FIELDS).encode()


def _comparison(a: Results, b: Results, letter: str) -> Mapping[str, Any]:
    try:
        comparison = compare(a, b, common_only=True, names=("A", letter))
    except InputError as error:
        return {"headline": f"Not comparable: {error}", "facts": {}, "warnings": [], "fixed": [], "broken": []}
    in_words = {"headline": phrases.comparison_headline(comparison), "facts": phrases.comparison_facts(comparison)}
    return comparison.model_dump() | in_words


def _chunks(shelf: str, lines: Iterable[tuple[str, bytes]]) -> Iterator[str]:
    """Takes lines of JSON, each with the key under which the page looks for it."""
    keys, data = [], bytearray()
    for key, line in lines:
        keys.append(key)
        data += line
        if len(data) >= _CHUNK_BYTES:
            yield _chunk(shelf, keys, data)
            keys, data = [], bytearray()
    if keys:
        yield _chunk(shelf, keys, data)


def _chunk(shelf: str, keys: list[str], data: bytearray) -> str:
    packed = b64encode(zlib.compress(data, level=1)).decode()
    return f'<script type="text/plain" class="{shelf}" data-keys="{escape(json.dumps(keys))}">{packed}</script>\n'


def _page(data: Iterable[str]) -> Iterator[str]:
    """The page's policy lets it run its own script and style, and load nothing."""
    style = "\n".join(_asset(f"styles/{name}.css") for name in _STYLES)
    script = "\n".join(_asset(f"scripts/{name}.js") for name in _SCRIPTS)
    values = {"style": style, "script": script, "style_hash": _hash(style), "script_hash": _hash(script)}
    before, after = (Template(half).substitute(values) for half in _asset("report.html").split("$data"))
    yield before
    yield from data
    yield after


def _asset(name: str) -> str:
    return files(__package__).joinpath("page", name).read_text("utf-8")


def _hash(text: str) -> str:
    return b64encode(sha256(text.encode()).digest()).decode()
