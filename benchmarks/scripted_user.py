"""How often a right agent passes with the scripted user, whichever way it words things.

Run it from the repository's root: python -m benchmarks.scripted_user [--seeds N] [--first-seed N] [--show]

The agent is the tests' `Talker`. It plays every task of every generated suite once for each seed. An episode counts
only if it earns the reward and has no fault of the user.
"""

from argparse import ArgumentParser

import anyio

from servers.core import load_suite
from tests.support.talker import DOMAINS, SUITES, failure, with_requests


async def main():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--suite", choices=SUITES, action="append")
    parser.add_argument("--show", action="store_true", help="print the end of each episode that fails")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for name in options.suite or SUITES:
        for domain in DOMAINS:
            if name in domain.suites:
                suite = load_suite(domain, name)
                ends = [await failure(suite, *task, seed) for task in with_requests(suite) for seed in seeds]
                print(f"{domain.name}, {name}: {ends.count(None)} of {len(ends)} passed")
                for end in filter(None, ends if options.show else []):
                    print(f"  {end}")


if __name__ == "__main__":
    anyio.run(main)
