"""One World as an MCP server of its own: `python -m servers.airline` and `evaluator serve`."""

import signal
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from servers.core.domain import Domain
from servers.core.episode import Call
from servers.core.errors import InputError
from servers.core.io.command_line import Parser, add_serving_arguments
from servers.core.io.printing import show
from servers.core.message import Party
from servers.core.serving.backend import Backend, Listener, Result
from servers.core.serving.call_log import CallLog, open_call_log
from servers.core.serving.endpoint import Endpoint
from servers.core.serving.http import serve_http
from servers.core.serving.protocol import endpoint_server
from servers.core.suite import Suite
from servers.core.suites.source import SuiteSpec
from servers.core.world import World


@dataclass
class _Reporter(Listener):
    log: CallLog | None

    def on_call(self, call: Call) -> None:
        if self.log:
            self.log.add(call)

    def on_crash(self, problem: str) -> None:
        show(problem)


class _LoneBackend(Backend):
    """Once a call cannot be logged, it and every later one are answered with the reason."""

    failure: str | None = None

    async def call(self, by: Party, name: str, args: Mapping[str, Any]) -> Result:
        if not self.failure:
            try:
                return await super().call(by, name, args)
            except InputError as error:
                if not self.failure:
                    print(f"error: {error}", file=sys.stderr, flush=True)
                self.failure = str(error)
        return Result(f"Error: {self.failure}", error=True)


def main(domain: Domain, argv: Sequence[str] | None = None) -> int:
    parser = Parser(description=f"The {domain.name} domain as an MCP server.")
    add_serving_arguments(parser)
    args = parser.parse_args(argv)
    source = SuiteSpec.from_arguments(domain.name, args)
    try:
        serve(source, source.load(domain), args)
    except InputError as error:
        show(f"error: {error}")
        return 2
    return 0


def serve(source: SuiteSpec, suite: Suite, args: Namespace) -> None:
    """Serve until the client hangs up or the process is interrupted."""
    parties: list[Party] = ["agent", "user"] if args.side == "both" else [args.side]
    if "user" in parties and not suite.domain.user_tools:
        raise InputError(f"{suite.domain.name} has no tools for the user")
    if len(parties) > 1 and args.http is None:
        raise InputError("--side both needs --http PORT")
    task = None if args.task is None else suite.task(args.task)
    if suite.external and task:
        anyio.run(suite.external.solve, suite, [task])
    world = World(suite, task)
    with open_call_log(args.out, source.resolved(suite), world) if args.out else nullcontext() as log:
        backend = _LoneBackend(world, listener=_Reporter(log))
        if earlier := len(backend.calls):
            print(f"going on after call {earlier} of the log in {args.out}", file=sys.stderr, flush=True)
        policies = {"agent": suite.policy_for(task), "user": None}
        _serve([Endpoint(backend, party, policies[party]) for party in parties], args.http)
        if log and suite.external and not backend.failure:
            log.save_state()  # with what the server saved as it exited
    if backend.failure:
        raise SystemExit(2)


def _serve(endpoints: Sequence[Endpoint], port: int | None) -> None:
    try:
        if port is None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Ctrl-C would wait for the thread that reads the input
            anyio.run(_serve_stdio, endpoints[0])
        else:
            anyio.run(_serve_http, endpoints, port)
    except* KeyboardInterrupt:
        pass


async def _serve_stdio(endpoint: Endpoint) -> None:
    server = endpoint_server(endpoint)
    async with endpoint.backend.open(), stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


async def _serve_http(endpoints: Sequence[Endpoint], port: int) -> None:
    """The first endpoint is at `/mcp`. A second gets a path that the first party cannot guess."""
    async with endpoints[0].backend.open(), serve_http(port=port) as http_server:
        with ExitStack() as published:
            for endpoint, path in zip(endpoints, ("/mcp", None), strict=False):
                url = published.enter_context(http_server.publish(endpoint, path))
                print(f"{endpoint.party} tools: {url}", file=sys.stderr, flush=True)
            await anyio.sleep_forever()
