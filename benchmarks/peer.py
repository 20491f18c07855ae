"""CPU time of tau-mcp and of tau2-bench on the same work: the 50 airline tasks with an instant loopback model.

python -m benchmarks.peer --data TAU2_CHECKOUT --peer PATH_TO_ITS_tau2_COMMAND

Start-up is left out by subtracting the cost of a run of one episode.
"""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from benchmarks.instant_model import instant_server
from benchmarks.measure import EVALUATOR, command_cost

MODELS = ["--agent-llm", "openai/gpt-4.1", "--user-llm", "openai/gpt-4.1", "--max-concurrency", 1]
TASKS = 50


def each_ms(many, one, count):
    return 1000 * (many.cpu - one.cpu) / (count - 1)


def requests_seen(url):
    with urlopen(f"{url}/stats") as response:
        return json.load(response)["requests"]


def our_episode_ms(launcher, data, url, trials):
    run = [*launcher, "run", "--server", "airline", "--data", data, *MODELS, "--json"]
    env = {"OPENAI_API_BASE": f"{url}/v1"}
    one, many = command_cost(*run, "--num-tasks", 1, env=env), command_cost(*run, "--num-trials", trials, env=env)
    assert json.loads(many.out)["mean_reward"] == 1
    return each_ms(many, one, TASKS * trials)


def peer_run(peer, url, folder, *flags):
    keys = ["--agent-api-key", "OPENAI_API_KEY", "--user-api-key", "OPENAI_API_KEY"]
    run = [peer, "run", "--domain", "airline", *MODELS, *keys, "--results-dir", folder, *flags]
    cost = command_cost(*run, env={"OPENAI_API_BASE": f"{url}/v1"})
    return cost, next(path for path in folder.rglob("*.json") if '"simulations"' in path.read_text("utf-8"))


def cut_to(count, path, out):
    """A results file with that many conversations, repeated as needed."""
    results = json.loads(path.read_text("utf-8"))
    known = results["simulations"]
    results["simulations"] = [known[n % len(known)] | {"id": str(n), "trial": n // len(known)} for n in range(count)]
    out.write_text(json.dumps(results))
    return out


def regrade_ms(command, path, count, folder):
    one, many = (command_cost(*command, cut_to(n, path, folder / "cut.json")) for n in (1, count))
    return each_ms(many, one, count)


def row(measure, ours, theirs, target):
    print(f"| {measure} | {ours:,.2f} ms | {theirs:,.0f} ms | {theirs / ours:,.0f} | {target} |", flush=True)


def main(data, peer, folder):
    with instant_server(data) as url:
        one, _ = peer_run(peer, url, folder / "one", "--num-tasks", 1)
        requests_seen(url)
        many, results = peer_run(peer, url, folder / "many")
        theirs, their_requests = each_ms(many, one, TASKS), requests_seen(url) / TASKS
        ours = our_episode_ms(EVALUATOR, data, url, trials=6)
        print(f"model calls an episode: peer {their_requests:.1f}, tau-mcp {requests_seen(url) / (6 * TASKS + 1):.1f}")
        print("| Measure | tau-mcp | Peer | Times less | Target |\n| --- | --- | --- | --- | --- |")
        row("CPU an episode, model client included", ours, theirs, 15)
        bare = our_episode_ms([sys.executable, "-m", "benchmarks.instant_model", data], data, url, trials=20)
        row("The same without the model client", bare, theirs, 150)
    our_regrade = regrade_ms([*EVALUATOR, "grade", "--data", data], results, 2_000, folder)
    row("Regrading a conversation", our_regrade, regrade_ms([peer, "evaluate-trajs"], results, TASKS, folder), 300)
    helps = (min(command_cost(*command, "--help").wall for _ in range(3)) for command in (EVALUATOR, [peer]))
    row("`--help`, wall clock", *(1000 * seconds for seconds in helps), 20)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peer", type=Path, required=True)
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(args.data.resolve(), args.peer.absolute(), Path(scratch))
