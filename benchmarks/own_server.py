"""What an episode on your own server costs tau-mcp, as the server's SQLite file grows.

Each episode makes 20 calls, all of which write. The server's own CPU is not counted.
Run it from the repository's root: python -m benchmarks.own_server
"""

import contextlib
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import anyio

from client.participants.reference import Reference
from evaluator.catalog import open_suite
from evaluator.run.player import EpisodePlayer
from servers.core.suites.source import SuiteSpec
from tests.support.own_servers import describe, make_database, sql, task

ROWS_A_MEGABYTE = 9_000
CALLS, EPISODES = 20, 5


def measure(megabytes):
    rows = megabytes * ROWS_A_MEGABYTE
    make_database(f"""
        CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, status TEXT, total REAL, note TEXT);
        CREATE INDEX by_customer ON orders (customer);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
        INSERT INTO orders SELECT i, 'customer ' || (i % 997), 'open', i * 0.37, hex(randomblob(26)) FROM n""")
    updates = [sql(f"UPDATE orders SET status = 'paid' WHERE id = {rows // n}") for n in range(1, CALLS // 2 + 1)]
    inserts = [sql(f"INSERT INTO orders (customer, note) VALUES ('new {n}', datetime())") for n in range(CALLS // 2)]
    started = time.process_time()
    suite = open_suite(SuiteSpec(server=describe(task(*updates, *inserts))))
    loading = time.process_time() - started

    async def episodes():
        await suite.external.solve(suite, suite.tasks)
        player, costs = EpisodePlayer(suite, Reference(), Reference()), []
        for trial in range(EPISODES):
            started = time.process_time()
            graded = await player.play(suite.tasks[0], trial, 0)
            costs.append(time.process_time() - started)
            assert (graded.verdict.reward, len(graded.episode.calls)) == (1, CALLS), graded.verdict
        return median(costs)

    size, cost = Path("seed.db").stat().st_size / 1e6, anyio.run(episodes)
    print(f"{size:.1f} MB, {rows:,} rows: {cost:.2f} s of CPU an episode, and {loading:.2f} s once to load")


if __name__ == "__main__":
    for megabytes in (1, 10, 40):
        with TemporaryDirectory() as folder, contextlib.chdir(folder):
            measure(megabytes)
