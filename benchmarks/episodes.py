"""What one episode costs, with no model: a bare World, a whole run, and regrading or replaying a real conversation.

python -m benchmarks.episodes --data TAU2_CHECKOUT [RESULTS_FILE ...]
"""

import json
import logging
import tracemalloc
from argparse import ArgumentParser
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import cpu_seconds, cpu_seconds_in_turn
from evaluator import Harness, TauBench
from evaluator.catalog import open_suite
from evaluator.cli import main
from evaluator.formats import open_saved
from evaluator.grading import grade
from servers.core import World
from servers.core.episode import Episode
from servers.core.message import Message
from servers.core.suites.source import SuiteSpec


def bare_world(data):
    suite = open_suite(SuiteSpec(server="airline", data=data))

    def play(task):
        world = World(suite, task)
        for action in task.actions:
            world.call(action.party, action.name, action.arguments)
        said = [Message(role="assistant", content=fact) for fact in task.criteria.communicate_info or []]
        fields = {"messages": said, "calls": world.calls, "changes": world.changes()}
        assert grade(suite, task, Episode(id="", task_id=task.id, ending="user_stop", **fields)).reward == 1
        return world

    text = Path(data, "data/tau2/domains/airline/db.json").read_text("utf-8")
    parse, every_task = cpu_seconds_in_turn(lambda: json.loads(text), lambda: list(map(play, suite.tasks)))
    each = every_task / len(suite.tasks)
    print(f"open, play and grade an airline task: {1000 * each:.2f} ms, 1/{parse / each:.0f} of json.loads")
    tracemalloc.start()
    worlds, sizes = [], []
    for task in suite.tasks:
        before = tracemalloc.get_traced_memory()[0]
        worlds.append(play(task))
        sizes.append((tracemalloc.get_traced_memory()[0] - before) / 1000)
    tracemalloc.stop()
    print(f"an open World after its task: {sum(sizes) / len(sizes):.0f} KB on average, {max(sizes):.0f} KB at most")


def episode_ms(bench, agent="reference", **options):
    """Of a whole run into a folder, less the start-up that a run of one trial also has."""

    def run(trials):
        with TemporaryDirectory() as out:
            return Harness(agent, bench, num_trials=trials, out=out, judge="none", **options).run().planned

    episodes = run(1)
    return 1000 * (cpu_seconds(lambda: run(5), 2) - cpu_seconds(lambda: run(1), 2)) / (4 * episodes)


def listing(data):
    def list_tasks():
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            assert main(["tasks", "--server", "telecom", "--data", data, "--task-split-name", "full"]) == 0

    text = Path(data, "data/tau2/domains/telecom/tasks.json").read_text("utf-8")
    listed, parse = cpu_seconds_in_turn(list_tasks, lambda: json.loads(text))
    print(f"`evaluator tasks` on all of telecom: {listed:.2f} s, {listed / parse:.1f} times json.loads of its tasks")


def recording(path, data):
    run = open_saved(path, data)
    regrade = 1000 * cpu_seconds(lambda: [graded.verdict.reward for graded in run.graded()], 5) / run.header.planned
    source = run.header.source
    bench = TauBench(source.server, data, solo=source.solo)
    replay = episode_ms(bench, f"replay:{path}", user=f"replay:{path}")
    print(f"{path.name}: regraded in {regrade:.2f} ms, played again through MCP in {replay:.1f} ms")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("results", type=Path, nargs="*", help="results files of tau2-bench")
    args = parser.parse_args()
    logging.getLogger("evaluator").setLevel(logging.ERROR)
    bare_world(args.data)
    listing(args.data)
    for domain in ("airline", "retail", "telecom", "banking"):
        print(f"an episode of {domain} with the reference agent: {episode_ms(TauBench(domain, args.data)):.1f} ms")
    for results in args.results:
        recording(results, args.data)
