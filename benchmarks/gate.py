"""How often the gate trips on an unchanged agent, and on one that got worse, in simulated runs.

python -m benchmarks.gate [--runs 2000]
"""

from argparse import ArgumentParser
from random import Random

from evaluator.options import RunOptions
from evaluator.results.gate import Gate, Pair
from evaluator.results.records import Results, TaskResult
from servers.core.suites.source import SuiteStamp

KINDS = {
    "coins": lambda random: 0.5,
    "mixed": lambda random: random.betavariate(0.7, 0.3),
}
"""How a task's chance to pass is drawn. Coins are the noisiest. Mixed tasks average 70%, and many hardly vary."""
SIZES = [(8, 1), (8, 2), (8, 4), (50, 1), (50, 2), (50, 4), (114, 4)]


def played(random, chances, trials, agent, domain, side):
    """Only the fields that the gate reads."""
    passes = [sum(random.random() < chance for _ in range(trials)) for chance in chances]
    tasks = [TaskResult(str(n), str(n), [], trials, trials, count) for n, count in enumerate(passes)]
    stamp = SuiteStamp(domain=domain, name="made", version="1", hash="", data_hash="", official=False, wording="own")
    about = {"user": None, "solo": False, "self_check": False, "warnings": [], "episodes": []}
    return Results.model_construct(suite=stamp, agent=agent, tasks=tasks, out=f"{side}/{agent}/{domain}", **about)


def share_tripped(kind, tasks, trials, points=0, domains=1, agents=1, runs=2000):
    """The change lowers every task's chance by the same share, so that the score falls by `points` on average."""
    random, gate, tripped = Random(0), Gate(RunOptions()), 0
    for _ in range(runs):
        pairs = []
        for agent in range(agents):
            for domain in range(domains):
                before = [KINDS[kind](random) for _ in range(tasks)]
                after = [chance * (1 - points / 100 * tasks / sum(before)) for chance in before]
                sides = {"old": before, "new": after}.items()
                pairs.append(
                    Pair(*(played(random, each, trials, str(agent), str(domain), side) for side, each in sides))
                )
        tripped += not gate.judge(pairs).passed
    return tripped / runs


def row(tasks, trials, runs, **batch):
    unchanged = [share_tripped(kind, tasks, trials, runs=runs, **batch) for kind in KINDS]
    worse = [share_tripped("mixed", tasks, trials, points, runs=runs // 5, **batch) for points in (5, 10, 20, 40)]
    return " | ".join([*(f"{share:.1%}" for share in unchanged), *(f"{share:.0%}" for share in worse)])


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    print("| Tasks | Trials | Unchanged, coins | Unchanged, mixed | 5 points | 10 points | 20 points | 40 points |")
    for tasks, trials in SIZES:
        print(f"| {tasks} | {trials} | {row(tasks, trials, runs)} |", flush=True)
    print(f"| 4 domains of 50 | 2 | {row(50, 2, runs // 2, domains=4)} |")
    print(f"| 3 agents on 4 domains of 8 | 2 | {row(8, 2, runs // 2, domains=4, agents=3)} |")
