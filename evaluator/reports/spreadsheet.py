"""CSV with a row for each episode."""

import csv
from collections.abc import Iterable
from dataclasses import fields
from io import StringIO

from evaluator.results.records import EpisodeResult, Results
from servers.core.io.printing import plain

_FORMULA_SIGNS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def spreadsheet(results: Results) -> str:
    names = [field.name for field in fields(EpisodeResult)]
    tags = {task.id: task.tags for task in results.tasks}
    run = {"domain": results.suite.domain, "suite_hash": results.suite.hash, "agent": results.agent}
    run |= {"stress": " ".join(results.stress)} if results.stress else {}
    rows = ([*(getattr(each, name) for name in names), tags[each.task_id], *run.values()] for each in results.episodes)
    return csv_text([[*names, "tags", *run], *rows])


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, list):
        value = "\n".join(value)
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(_FORMULA_SIGNS) + plain(value)
