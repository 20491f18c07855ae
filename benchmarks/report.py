"""What an HTML report costs to write and to open, with the conversations of a results file repeated.

python -m benchmarks.report RESULTS_FILE --data TAU2_CHECKOUT [--episodes 5000 20000] [--runs 12]

Each number of episodes is measured as one run. The first is also measured as several runs in one report.
"""

import shutil
import time
import tracemalloc
from argparse import ArgumentParser
from itertools import cycle
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.measure import cpu_seconds
from evaluator.formats import open_saved
from evaluator.reports.html import report, with_report
from evaluator.results.scoreboard import results_of
from evaluator.storage.folder import RunFolder
from servers.core.io.files import write_atomically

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


def seconds_to_open(path):
    """Until the first conversation has been clicked on and drawn, and then until a search has read them all."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")

        def cpu():
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")

        start = time.perf_counter()
        page.goto(path.as_uri())
        page.locator("#grid .cell").first.click()
        page.wait_for_selector("#drawer .said")
        opening, waited = cpu(), time.perf_counter() - start
        page.fill("#search", "words that nobody said")
        page.wait_for_selector("#grid .cell", state="detached", timeout=120_000)
        return f"{opening:.1f} s of CPU to open ({waited:.1f} s by the clock), {cpu() - opening:.1f} s to search"


def measure(run):
    results, page = results_of(run), run.path / "report.html"
    cpu = cpu_seconds(lambda: with_report(run, results))
    tracemalloc.start()
    with_report(run, results)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    saved, opening = (run.path / "episodes.jsonl").stat().st_size, seconds_to_open(page)
    print(
        f"{results.planned:,} episodes ({saved / 1e6:.0f} MB): {cpu / results.planned * 1000:.2f} ms of CPU each, "
        f"{peak / 1e6:.0f} MB of memory, a file of {page.stat().st_size / 1e6:.0f} MB, {opening}"
    )


def measure_several(source, episodes, count, folder):
    """All the runs are on one domain, which is the slowest case, since the page then draws all of them at once."""
    each = ceil(episodes / count / TRIALS) * TRIALS
    runs = {f"run-{n}": repeated(source, each, folder / f"run-{n}") for n in range(count)}
    write_atomically(page := folder / "report.html", report(runs))
    size = page.stat().st_size / 1e6
    print(f"{count} runs, {count * each:,} episodes: a file of {size:.0f} MB, {seconds_to_open(page)}")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--data")
    parser.add_argument("--episodes", type=int, nargs="+", default=[5_000, 20_000])
    parser.add_argument("--runs", type=int, default=12)
    args = parser.parse_args()
    source = open_saved(args.results, args.data)
    with TemporaryDirectory() as folder:
        measure_several(source, args.episodes[0], args.runs, Path(folder))
    for count in args.episodes:
        with TemporaryDirectory() as folder:
            measure(repeated(source, count, Path(folder, "run")))
