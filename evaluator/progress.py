"""A progress bar on standard error, drawn only on a terminal."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from evaluator.results import EpisodeResult
from evaluator.terminal import console


@contextmanager
def progress_bar(total: int, hidden: bool = False) -> Iterator[Callable[[EpisodeResult], None]]:
    screen = console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"), TimeRemainingColumn()
    rewards: Counter[int | None] = Counter()
    with Progress(*columns, console=screen, transient=True, disable=hidden or not screen.is_terminal) as progress:
        bar = progress.add_task("", total=total)

        def advance(result: EpisodeResult) -> None:
            rewards[result.reward] += 1
            progress.update(
                bar, advance=1, description=f"{rewards[1]} passed, {rewards[0]} failed, {rewards[None]} errors"
            )

        yield advance
