"""`--baseline`: checking an earlier run before anything is spent, and holding the new results to it afterwards."""

from collections.abc import Sequence
from pathlib import Path

from evaluator.formats.several import open_all
from evaluator.grading.floor import Floor
from evaluator.options import RunOptions
from evaluator.results.gate import Gate, Pair
from evaluator.results.pairing import across
from evaluator.results.records import GateResult, Results, Score
from evaluator.results.scoreboard import results_at
from evaluator.run.plan import RunPlan
from evaluator.storage.saved import SavedRun
from servers.core.errors import InputError, located


class Baseline:
    """Building one refuses a baseline that the planned runs could not be held to."""

    def __init__(self, path: Path, plans: Sequence[RunPlan], score: Score) -> None:
        options = plans[0].options
        self._gate = Gate(options, score)
        with located("--baseline"):
            earlier = list(open_all([path], plans[0].source.data).values())
        planned = [_unplayed(plan) for plan in plans]
        if same := {run.path.resolve() for run in earlier} & {run.path.resolve() for run in planned}:
            raise InputError(f"{min(same)} cannot be its own baseline; name another --out")
        pairs, unpaired = across(earlier, planned)
        alone = [run for run in unpaired if not any(run is other for other in earlier)]
        if alone and not (pairs and options.common_tasks):
            way_out = "; add --common-tasks to gate only the others" if pairs else ""
            wanted = f"{alone[0].header.options.agent} on {alone[0].header.suite.domain}"
            raise InputError(f"{path} has no single run with the tasks of {wanted} to be its baseline{way_out}")
        self._before = {str(later.path): self._checked(run) for run, later in pairs}
        unplayed = self._pairs([results_at(run) for run in planned])
        with located(f"--baseline {path}"):
            differences = [warning for each in self._gate.compare(unplayed) for warning in each.warnings]
        self.warnings = [
            *(f"{run.path} has no baseline, and is not gated" for run in alone),
            *dict.fromkeys(f"against the baseline (A), {text}" for text in differences if " differs too" in text),
            *self._gate.warnings(unplayed),
        ]

    @classmethod
    def of(cls, plans: Sequence[RunPlan], score: Score = "reward") -> "Baseline | None":
        options = plans[0].options
        if options.baseline is not None:
            if plans[0].header.default_agent:
                raise InputError("--baseline would test nothing: no agent was named; name yours with --agent")
            return cls(Path(options.baseline).expanduser(), plans, score)
        for name in sorted(RunOptions.marked("limit")):
            if getattr(options, name) is not None:
                raise InputError(f"--{name.replace('_', '-')} needs --baseline RUN")
        return None

    def judge(self, results: Sequence[Results]) -> GateResult:
        if crashed := [run for run in results if run.crash]:
            return GateResult(passed=False, missed=[f"{run.out}: every episode crashed" for run in crashed])
        return self._gate.judge(self._pairs(results))

    def _pairs(self, results: Sequence[Results]) -> list[Pair]:
        return [Pair(self._before[run.out], run) for run in results if run.out in self._before]

    def _checked(self, run: SavedRun) -> Results:
        self._gate.check_baseline(results := results_at(run))
        if ungraded := results.planned - results.graded:
            raise InputError(
                f"{run.path} is no baseline: {ungraded:,} of its {results.planned:,} episodes have no verdict, "
                "so no run could pass against it; finish it with --resume"
            )
        return results


def _unplayed(plan: RunPlan) -> SavedRun:
    """The run as it is before its first episode. Its floor is not needed, and would take time to grade."""
    header = plan.header.model_copy(update={"floor": Floor(reward=0, strict=0, unjudged=0)})
    return SavedRun(plan.folder.path, header, plan.tasks_by_id, lambda: plan.player.suite, lambda: iter(()))
