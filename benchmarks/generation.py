"""How fast fresh tasks are generated and audited, and how that grows with their number. Start-up is included.

python -m benchmarks.generation [--count 2000] [DOMAIN ...]
"""

import json
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import EVALUATOR, command_cost


def measure(domain, count, folder):
    def generate(n):
        file = folder / f"{n}.jsonl"
        return command_cost(
            *EVALUATOR, "tasks", "generate", "--server", domain, "--count", n, "--seed", 7, "--out", file
        )

    def audit(n):
        return command_cost(*EVALUATOR, "audit", "--server", domain, "--suite", folder / f"{n}.jsonl", "--json")

    for step in (generate, audit):
        some, many = step(count), step(10 * count)
        cells = [
            domain,
            step.__name__,
            f"{count / some.wall:,.0f}",
            f"{count / some.cpu:,.0f}",
            f"{many.cpu / some.cpu:.1f}",
            f"{some.peak_mib:,.0f}, {many.peak_mib:,.0f}",
            ", ".join(f"{json.loads(cost.out)['clean']:,}" for cost in (some, many)) if step is audit else "",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2_000)
    parser.add_argument("domains", nargs="*", default=["airline", "retail", "telecom", "banking", "mock"])
    args = parser.parse_args()
    print("| Domain | Step | Tasks a second | A second of CPU | CPU for ten times as many | Peak MiB | Clean |")
    for name in args.domains:
        with TemporaryDirectory() as scratch:
            measure(name, args.count, Path(scratch))
