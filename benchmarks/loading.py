"""What it costs to load a large task file.

Run it from the repository's root: python -m benchmarks.loading
"""

import resource
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import cpu_seconds
from servers.core import load_suite
from servers.core.generation.scenarios import generate
from servers.core.suites.taskfile.documents import write_documents
from servers.telecom import DOMAIN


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
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--format", choices=["json", "jsonl", "yaml"], default="jsonl")
    args = parser.parse_args()
    task_file(args.count, args.format)
