"""Regrades results files, counts where and why the strict verdict differs from the reward, and times the grading.

python benchmarks/verdicts.py --data tau2-bench results/*.json
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from evaluator.formats import open_saved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--data", help="a checkout of the official data")
    args = parser.parse_args()
    counts, episodes, seconds = Counter[str](), 0, 0.0
    for path in args.files:
        run = open_saved(path, args.data)
        for episode, _ in run.episodes():
            began = time.process_time()
            verdict = run.grade(episode)
            seconds += time.process_time() - began
            episodes += 1
            counts[f"reward {verdict.reward}, strict {verdict.strict}"] += 1
            counts.update([f"cause: {verdict.cause}"] if verdict.cause else [])
            for field in ("disagreement", "conduct", "simulator_faults"):
                counts.update({f"{field}: {line.partition(':')[0]}" for line in getattr(verdict, field)})
    for label, count in sorted(counts.items()):
        print(f"{count:6} {label}")
    print(f"{episodes:6} episodes, {1000 * seconds / max(episodes, 1):.1f} ms of CPU to grade each")


if __name__ == "__main__":
    main()
