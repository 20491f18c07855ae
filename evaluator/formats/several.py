"""Opening whatever a command was given: runs, batches and results files, in any mixture."""

from collections.abc import Sequence
from pathlib import Path

from evaluator.formats import open_saved
from evaluator.results.grouping import distinct_names
from evaluator.storage.batch import runs_in
from evaluator.storage.saved import SavedRun


def open_all(
    paths: Sequence[Path],
    data: str | None = None,
    server: str | None = None,
    suite: str | None = None,
    python: str | None = None,
) -> dict[str, SavedRun]:
    """The runs by name, in the order given. A run that is named twice is opened once."""
    found = {each.resolve(): each for path in paths for each in runs_in(path) or [path]}
    return {
        name: open_saved(path, data, server, suite, python=python)
        for path, name in distinct_names(found.values()).items()
    }


def is_several(paths: Sequence[Path]) -> bool:
    """Whether to answer as for a batch. That depends on what was named, and not on how many runs a folder holds."""
    return len(paths) > 1 or bool(runs_in(paths[0]))
