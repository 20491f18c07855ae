"""What a run's HTML report costs to write and to open, with the conversations of a results file repeated.

python -m benchmarks.report RESULTS_FILE --data TAU2_CHECKOUT [--episodes 5000 20000]
"""

import shutil
import tracemalloc
from argparse import ArgumentParser
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.measure import cpu_seconds
from evaluator.formats import open_saved
from evaluator.reports.html import with_report
from evaluator.results.scoreboard import results_of
from evaluator.storage.folder import RunFolder

TRIALS = 4


def repeated(source, episodes, path):
    """A run folder of that many episodes, in which every task has an id of its own."""
    takes = list(zip(map(str, range(episodes // TRIALS)), cycle(source.graded())))
    options = source.header.options.model_copy(update={"num_trials": TRIALS})
    header = source.header.model_copy(update={"planned": episodes, "options": options})
    header.floor = results_of(source).floor
    with RunFolder(path).starting(header, [take.task.model_copy(update={"id": n}) for n, take in takes]) as log:
        for n, take in takes:
            for trial in range(TRIALS):
                place = {"id": f"{n}.{trial}", "task_id": n, "trial": trial}
                log.add(take.episode.model_copy(update=place), take.verdict)
    return open_saved(path)


def seconds_to_open(report):
    """The CPU time of the page's process, until the first conversation has been clicked on and drawn."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        page.goto(report.as_uri())
        page.locator("#grid .cell").first.click()
        page.wait_for_selector("#drawer .said")
        return next(m["value"] for m in tools.send("Performance.getMetrics")["metrics"] if m["name"] == "ProcessTime")


def measure(run):
    results, report = results_of(run), run.path / "report.html"
    cpu = cpu_seconds(lambda: with_report(run, results))
    tracemalloc.start()
    with_report(run, results)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    saved, opening = (run.path / "episodes.jsonl").stat().st_size, seconds_to_open(report)
    print(
        f"{results.planned:,} episodes ({saved / 1e6:.0f} MB): {cpu / results.planned * 1000:.2f} ms of CPU each, "
        f"{peak / 1e6:.0f} MB of memory, a file of {report.stat().st_size / 1e6:.0f} MB, "
        f"{opening:.1f} s of CPU to open"
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--data")
    parser.add_argument("--episodes", type=int, nargs="+", default=[5_000, 20_000])
    args = parser.parse_args()
    for count in args.episodes:
        with TemporaryDirectory() as folder:
            measure(repeated(open_saved(args.results, args.data), count, Path(folder, "run")))
