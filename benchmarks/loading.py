"""What it costs to load a large task file, and the official telecom suite beside a bare parse of its tasks.

Run it from the repository's root: python -m benchmarks.loading [--data DIR]
"""

import json
import resource
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from servers.core import SuiteOptions, load_suite
from servers.core.checkout import Checkout
from servers.core.scenarios import generate
from servers.core.taskfile.documents import write_documents
from servers.telecom import DOMAIN


def cpu_seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
        del result
    return min(times)


def official(data):
    text = Checkout.find("tau3", "telecom", data).text("tasks.json")
    parse = cpu_seconds(lambda: json.loads(text), 5)
    load = cpu_seconds(lambda: load_suite(DOMAIN, "tau3", SuiteOptions(data=data)), 5)
    print(f"official telecom: {load:.2f} s, {load / parse:.1f} times json.loads of its tasks ({parse:.2f} s)")


def task_file(count, suffix):
    suite = load_suite(DOMAIN)
    tasks = (t.model_dump(mode="json", exclude_defaults=True) for t in generate(suite, suite.templates, count, 0))
    with TemporaryDirectory() as folder:
        path = Path(folder, f"tasks.{suffix}")
        write = cpu_seconds(lambda: write_documents(path, tasks))
        read = cpu_seconds(lambda: load_suite(DOMAIN, str(path)))
        size, peak = path.stat().st_size / 1e6, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(
        f"{count:,} tasks, {size:.0f} MB of {suffix}: made in {write:.1f} s, read in {read:.1f} s, peak {peak:.0f} MB"
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a checkout of tau2-bench; without it, only the task file is timed")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--format", choices=["json", "jsonl", "yaml"], default="jsonl")
    args = parser.parse_args()
    task_file(args.count, args.format)
    if args.data:
        official(args.data)
