"""CPU time of tau-mcp, on both its paths to a model, and of tau2-bench: airline episodes of 20 model requests.

python -m benchmarks.peer --data TAU2_CHECKOUT --python PATH_TO_ITS_PYTHON [--tasks N]

The model is instant and on loopback. Start-up is left out of an episode by subtracting a run of one episode.
"""

import json
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.instant_model import REQUESTS, instant_server, stats_of
from benchmarks.measure import EVALUATOR, command_cost
from evaluator.formats import open_saved

MODELS = ["--agent-llm", "openai/gpt-4.1", "--user-llm", "openai/gpt-4.1", "--max-concurrency", 1]
LITELLM = ["--agent-llm-args", '{"use_litellm": true}', "--user-llm-args", '{"use_litellm": true}']


def each_ms(many, one, count):
    return 1000 * (many.cpu - one.cpu) / (count - 1)


class Bench:
    def __init__(self, data, scratch):
        self.data, self.scratch = data, scratch

    def cost(self, *command, url="", until=None):
        env = {"OPENAI_API_BASE": f"{url}/v1", "TAU2_DATA_DIR": str(self.data / "data")}
        return command_cost(*command, env=env, until=until)

    def new_folder(self):
        return Path(mkdtemp(dir=self.scratch), "run")

    def start_up_seconds(self, run):
        """The run is killed while its first request waits for an answer. The median of three."""
        with instant_server(self.data, delay=600) as url:
            commands = ([*run, "--save-to", self.new_folder()] for _ in range(3))
            costs = [self.cost(*command, url=url, until=lambda: stats_of(url)["requests"]) for command in commands]
        return sorted(cost.cpu for cost in costs)[1]

    def episode_ms(self, run, tasks, trials, out):
        with instant_server(self.data) as url:
            one = self.cost(*run, "--num-tasks", 1, "--save-to", self.new_folder(), url=url)
            many = self.cost(*run, "--num-tasks", tasks, "--num-trials", trials, "--save-to", out, url=url)
            assert stats_of(url)["requests"] == REQUESTS * (1 + tasks * trials)
        assert rewards(out) == [1] * tasks * trials
        return each_ms(many, one, tasks * trials)

    def regrade_ms(self, command, results, count):
        """Of a results file with that many conversations, repeated as needed."""
        whole, cut, costs = json.loads(results.read_text("utf-8")), self.scratch / "cut.json", []
        known = whole["simulations"]
        for size in count, 1:
            simulations = [known[n % len(known)] | {"id": str(n), "trial": n // len(known)} for n in range(size)]
            cut.write_text(json.dumps(whole | {"simulations": simulations}))
            costs.append(self.cost(*command, cut))
        return each_ms(*costs, count)


def rewards(folder):
    if (folder / "episodes.jsonl").exists():
        return [graded.verdict.reward for graded in open_saved(folder, None).graded()]
    return [each["reward_info"]["reward"] for each in json.loads((folder / "results.json").read_bytes())["simulations"]]


def main(bench, python, tasks):
    tau2, ours = python.with_name("tau2"), [*EVALUATOR, "run", "--data", bench.data, *MODELS]
    runs = {  # with the number of episodes that lifts each well above the noise of its start-up
        "tau2-bench": ([tau2, "run", "--domain", "airline", *MODELS], tasks),
        "tau-mcp, directly": ([*ours, "--server", "airline"], 300),
        "tau-mcp, through litellm": ([*ours, "--server", "airline", *LITELLM], 100),
    }
    folders, episodes = {name: bench.new_folder() for name in runs}, {}
    print("| Harness | CPU an episode | Times less | CPU before the first request |\n| --- | --- | --- | --- |")
    for name, (run, count) in runs.items():
        ms = episodes[name] = bench.episode_ms(run, tasks, count // tasks, folders[name])
        ratio = episodes["tau2-bench"] / ms
        print(f"| {name} | {ms:,.1f} ms | {ratio:.1f} | {bench.start_up_seconds(run):.2f} s |", flush=True)
    print("The targets for the direct path are 40 times less, and 1.5 s.")
    results = folders["tau2-bench"] / "results.json"
    theirs = bench.regrade_ms([tau2, "evaluate-trajs"], results, tasks)
    ms = bench.regrade_ms([*EVALUATOR, "grade", "--data", bench.data], results, 1_000)
    print(f"regrading a conversation: {ms:.1f} ms against {theirs:,.0f} ms, {theirs / ms:,.0f} times less")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--python", type=Path, required=True)
    parser.add_argument("--tasks", type=int, default=50)
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(Bench(args.data.resolve(), Path(scratch)), args.python.absolute(), args.tasks)
