"""How one process holds up: many episodes in flight, many open Worlds, and long runs.

python -m benchmarks.scale --data TAU2_CHECKOUT [flight] [length] [worlds] [flight-litellm]
"""

import json
import resource
from argparse import ArgumentParser
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import anyio
import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from benchmarks.instant_model import REQUESTS, instant_server, stats_of
from benchmarks.measure import EVALUATOR, command_cost
from evaluator.run.workers.local import allow_open_files
from servers.airline import DOMAIN
from servers.core import SuiteOptions, World, load_suite
from servers.core.serving.backend import Backend
from servers.core.serving.endpoint import Endpoint
from servers.core.serving.http import serve_http


def run(data, *flags, **env):
    cost = command_cost(*EVALUATOR, "run", "--server", "airline", "--data", data, "--json", *flags, env=env)
    assert json.loads(cost.out)["mean_reward"] == 1
    return cost


def flight(data, episodes=1_500, delay=3, use_litellm=False):
    """The whole command is timed, with its start-up and its report. It needs two idle cores: one is the model's."""
    allow_open_files(4 * episodes)  # for the model's process, which inherits the limit
    with instant_server(data, delay) as url:
        model = "--agent-llm", "openai/gpt-4.1", "--agent-llm-args", json.dumps({"use_litellm": use_litellm})
        flags = *model, "--num-trials", episodes // 50, "--max-concurrency", episodes
        cost, stats = run(data, *flags, OPENAI_API_BASE=f"{url}/v1"), stats_of(url)
    alone = REQUESTS * delay
    print(f"{episodes:,} episodes at once: {stats['requests']:,} requests, {stats['most_in_flight']:,} in flight")
    print(f"{cost.wall:.1f} s, or {cost.wall / alone:.2f} times one conversation's {alone} s (target: 1.25)")
    print(f"peak memory {cost.peak_mib:.0f} MiB (target: 600), CPU {cost.cpu:.1f} s")


def worlds(data, count=10_000):
    """Each World gets a write of its own over HTTP, and must end up with that and no other."""
    suite = load_suite(DOMAIN, "tau3", SuiteOptions(data=data))
    user = next(iter(suite.data["users"]))
    backends = [Backend(World(suite)) for _ in range(count)]

    async def write(http, pending):
        for n, url in pending:
            transport = streamable_http_client(url, http_client=http)
            async with mcp.Client(transport, mode="2026-07-28", validate_tool_results=False) as client:
                await client.call_tool("send_certificate", {"user_id": user, "amount": n + 1})

    async def serve():
        async with serve_http() as http_server, httpx2.AsyncClient(timeout=60) as http:
            with ExitStack() as published:
                urls = [
                    published.enter_context(http_server.publish(Endpoint(backend, "agent"))) for backend in backends
                ]
                pending = enumerate(urls)
                async with anyio.create_task_group() as clients:
                    for _ in range(8):
                        clients.start_soon(write, http, pending)

    anyio.run(serve)
    amounts = (
        [change.after["amount"] for call in backend.world.calls for change in call.changes] for backend in backends
    )
    crossed = sum(found != [n + 1] for n, found in enumerate(amounts))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{count:,} open Worlds behind one server: {crossed} with a wrong write, peak {peak:.0f} MiB")


def length(data):
    short, long = (run(data, "--num-trials", episodes // 50) for episodes in (2_000, 20_000))
    print(f"2,000: {short.cpu:.1f} s, {short.peak_mib:.0f} MiB; 20,000: {long.cpu:.1f} s, {long.peak_mib:.0f} MiB")
    print(f"ratio: {long.cpu / short.cpu:.1f} in CPU, {long.peak_mib / short.peak_mib:.2f} in memory")


if __name__ == "__main__":
    parts = {"flight": flight, "length": length, "worlds": worlds}  # `worlds` last: a child inherits its parent's peak
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("parts", nargs="*")
    args = parser.parse_args()
    for name in args.parts or parts:
        {**parts, "flight-litellm": partial(flight, use_litellm=True)}[name](args.data.resolve())
