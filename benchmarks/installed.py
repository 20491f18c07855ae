"""CPU time of an episode on `--server tau2:airline`, its worker included, and of the same episode in `tau2 run`.

python -m benchmarks.installed --data TAU2_CHECKOUT --python PATH_TO_ITS_PYTHON [--tasks N]

The model is instant and on loopback. Start-up is left out by subtracting the cost of a run of one episode.
"""

import json
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.instant_model import instant_server
from benchmarks.measure import EVALUATOR, command_cost
from benchmarks.peer import MODELS, each_ms


def main(data, python, tasks, folder):
    ours = [*EVALUATOR, "run", "--server", "tau2:airline", "--server-python", python, "--json"]
    commands = {
        "tau2 run": [python.with_name("tau2"), "run", "--domain", "airline", *MODELS],
        "tau-mcp": [*ours, *MODELS],
        "tau-mcp, an agent that does nothing": [*ours, *MODELS[2:], "--agent", "noop"],
    }
    print("| Harness | CPU an episode | A run of one episode |\n| --- | --- | --- |")
    with instant_server(data) as url:
        env = {"OPENAI_API_BASE": f"{url}/v1", "TAU2_DATA_DIR": str(data / "data")}
        for row, (name, command) in enumerate(commands.items()):
            one, many = (
                command_cost(*command, "--num-tasks", count, "--save-to", folder / f"{row}-{count}", env=env)
                for count in (1, tasks)
            )
            assert name != "tau-mcp" or json.loads(many.out)["mean_reward"] == 1
            print(f"| {name} | {each_ms(many, one, tasks):,.0f} ms | {one.cpu:.1f} s |", flush=True)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--python", type=Path, required=True)
    parser.add_argument("--tasks", type=int, default=50)
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(args.data.resolve(), args.python.absolute(), args.tasks, Path(scratch))
