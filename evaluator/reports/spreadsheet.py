"""CSV with a row for each episode."""

import csv
from dataclasses import fields
from io import StringIO

from evaluator.results.records import EpisodeResult, Results
from servers.core.io.printing import plain

_FORMULA_SIGNS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def spreadsheet(results: Results) -> str:
    names = [field.name for field in fields(EpisodeResult)]
    tags = {task.id: task.tags for task in results.tasks}
    run = {"domain": results.suite.domain, "suite_hash": results.suite.hash, "agent": results.agent}
    text = StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    table.writerow([*names, "tags", *run])
    for episode in results.episodes:
        table.writerow(map(_cell, [*(getattr(episode, name) for name in names), tags[episode.task_id], *run.values()]))
    return text.getvalue()


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, list):
        value = "\n".join(value)
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(_FORMULA_SIGNS) + plain(value)
