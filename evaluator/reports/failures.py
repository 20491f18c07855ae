"""A run's failures by cause and then by task, as `show` lists them."""

from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from evaluator.reports import phrases
from evaluator.reports.summary import line_of, verdict_lines
from evaluator.results.grouping import grouped
from evaluator.results.records import EpisodeResult

ERROR = "error"
"""Stands for the cause of an episode that has no verdict."""


def cause_of(episode: EpisodeResult) -> str | None:
    return ERROR if episode.reward is None else episode.cause


def grouped_lines(failures: Iterable[EpisodeResult]) -> Iterator[Text]:
    """The commonest cause comes first. Trials of a task that went wrong in the same way are listed once."""
    by_cause = grouped(failures, lambda episode: cause_of(episode) or "no cause saved")
    for cause, episodes in sorted(by_cause.items(), key=lambda item: -len(item[1])):
        by_task = grouped(episodes, lambda episode: episode.task_id)
        counts = f"{phrases.counted(len(episodes), 'episode')} of {phrases.counted(len(by_task), 'task')}"
        yield line_of(f"{phrases.words(cause)}: {counts}", "bold")
        for trials in sorted(by_task.values(), key=len, reverse=True):
            yield from _task_lines(trials)
        yield Text()


def _task_lines(trials: Sequence[EpisodeResult]) -> Iterator[Text]:
    alike = grouped(trials, lambda episode: (phrases.outcome(episode), *phrases.findings(episode)))
    for first, *others in alike.values():
        yield from verdict_lines(first)
        if others:
            numbers = ", ".join(str(episode.trial) for episode in others)
            yield line_of(f"  the same in {'trials' if len(others) > 1 else 'trial'} {numbers}", "dim")
