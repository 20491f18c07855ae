"""The memory that each export takes, for a run of the official retail tasks and for one with ten times the trials.

python -m benchmarks.exports RESULTS_FILE --data TAU2_CHECKOUT

RESULTS_FILE is of retail. Its conversations are repeated to fill the runs.
"""

from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import EVALUATOR, command_cost
from evaluator.formats import open_saved
from evaluator.grading.floor import Floor
from evaluator.storage.folder import RunFolder

FORMATS = ["tau2", "leaderboard", "chat", "preference", "junit", "markdown", "csv", "latex"]
TRIALS = 4, 40


def repeated(source, takes, trials, path):
    """A run folder that passes for one of ours, so that the leaderboard's checks accept it."""
    tasks, conversations = source.suite().select("base"), cycle(takes)
    options = source.header.options.model_copy(update={"num_trials": trials})
    facts = {"release": "0", "planned": len(tasks) * trials, "floor": Floor(reward=0, strict=0, unjudged=0)}
    with RunFolder(path).starting(source.header.model_copy(update=facts | {"options": options}), tasks) as log:
        for trial in range(trials):
            for task, take in zip(tasks, conversations, strict=False):
                place = {"id": f"{task.id}.{trial}", "task_id": task.id, "trial": trial}
                log.add(take.episode.model_copy(update=place), take.verdict.model_copy(update={"unjudged": 0}))
    print(f"{facts['planned']:,} episodes take {(path / 'episodes.jsonl').stat().st_size / 1e6:.0f} MB")
    return path


def made_runs(results, data, folder):
    source = open_saved(results, str(data))
    takes = [graded for graded in source.graded() if graded.verdict.reward is not None]
    return [repeated(source, takes, trials, Path(folder, str(trials))) for trials in TRIALS]


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--formats", nargs="+", default=FORMATS)
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as apart:  # a command's peak memory starts at that of the process that starts it
            runs = apart.submit(made_runs, args.results, args.data, folder).result()
        for name in args.formats:
            flags = "--format", name, "--data", args.data.resolve(), "--out", "export"
            flags += ("--split", "all") if name in ("chat", "preference") else ()
            small, large = (command_cost(*EVALUATOR, "export", run, *flags).peak_mib for run in runs)
            print(f"| `{name}` | {small:.0f} MiB | {large:.0f} MiB | {large / small:.2f} |", flush=True)
