"""Which split a saved task is in, so that tasks on which models are scored stay out of training data."""

from collections import defaultdict

from evaluator.storage.saved import SavedRun
from servers.core.task import Task

TEST, UNKNOWN, ALL = "test", "unknown", "all"
"""`unknown` is the split of a task that may be a test task. `all` stands for every split."""
_TELLING = (TEST, "train", "dev")


class Splits:
    """The splits of one run's tasks."""

    def __init__(self, run: SavedRun) -> None:
        self._suite = suite = run.suite()
        by_size = sorted(suite.splits, key=lambda name: len(suite.splits[name]))
        self._members = {name: set(suite.splits.get(name, ())) for name in (*_TELLING, *by_size)}
        self._ids_by_scenario: dict[str, set[str]] = defaultdict(set)
        for task in suite.tasks:
            self._ids_by_scenario[task.scenario_text].add(task.id)
        self._may_be_scored = suite.official or suite.official_policy or not run.is_ours
        self.names = {"base", *suite.splits, *(task.split for task in run.tasks.values() if task.split)}

    def of(self, task: Task) -> str | None:
        """None for a task of your own that names no split.

        Releases and splits reuse ids, so an id counts only if the suite's task of that id has the same scenario.
        """
        if task.split:
            return task.split
        alike = self._ids_by_scenario.get(task.scenario_text, set())
        found = {self._of_id(each) for each in (alike & {task.id} or alike)}
        if len(found) == 1 and (split := found.pop()):
            return split
        return UNKNOWN if self._may_be_scored else None

    def holds(self, name: str, task: Task) -> bool:
        """Splits overlap: a `train` task is also in `base`."""
        if name in (ALL, self.of(task)):
            return True
        if name == "base" and name not in self._members:
            return True
        return name not in _TELLING and task.id in self._members.get(name, ())

    def _of_id(self, task_id: str) -> str | None:
        """Where no split is set aside for testing, any task may be scored."""
        if not self._members[TEST] and task_id not in self._members["train"]:
            return None
        holding = [name for name, ids in self._members.items() if task_id in ids]
        return holding[0] if holding and (holding[0] in _TELLING or "base" not in holding) else None
