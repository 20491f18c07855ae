"""Whether a run can go to Ray, and reaching a cluster or starting one that keeps to this machine."""

import logging
import os
import signal
import site
import socket
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from secrets import token_hex
from urllib.parse import urlsplit

from evaluator.options import RunOptions
from evaluator.run.player import EpisodePlayer
from servers.core.errors import InputError, missing_extra
from servers.core.external import refuse_external
from servers.core.io.scratch import scratch_folder

LOCAL = "local"
_CONNECT_SECONDS = 5
_OBJECT_STORE_BYTES = 256 << 20
_HTTP2_PREFACE, _HTTP2_SETTINGS = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"\x04"
_SETTINGS = {
    "RAY_NUM_REDIS_GET_RETRIES": "2",  # or a head that has gone is tried for many minutes
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or `uv run` would upload the working folder, with any .env in it
}


def check_for_ray(options: RunOptions, player: EpisodePlayer) -> None:
    refuse_external(player.suite, "--ray")
    for party, participant in zip(("agent", "user"), player.participants, strict=False):
        if participant.interactive:
            raise InputError(f"--{party} {getattr(options, party)} needs this terminal, so it cannot run with --ray")
    if options.cache:
        raise InputError("--cache is a folder on this machine, which workers cannot reach; leave out it or --ray")
    if options.listen or options.mcp_at:
        flag = "--listen" if options.listen else "--mcp-at"
        raise InputError(f"{flag} is one port, and every worker needs its own; leave out it or --ray")
    if find_spec("ray") is None:
        raise missing_extra("--ray", "ray")


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A connection that the caller of `Harness` has made already is used, and left open."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
        return
    with ExitStack() as stack:
        settings = {name: value for name, value in _SETTINGS.items() if name not in os.environ}
        if address == LOCAL:
            settings = keeping_to_this_machine(stack.enter_context(scratch_folder("tau-ray-")).path)
        elif address != "auto":
            _check_reachable(address)
        stack.enter_context(redirect_stdout(sys.stderr))  # Ray prints that a worker has died, whatever it is told
        with _environment(settings), _own_signal_handler():
            import ray

            stack.callback(ray.shutdown)
            head = {"include_dashboard": False, "object_store_memory": _OBJECT_STORE_BYTES} if address == LOCAL else {}
            try:
                ray.init(address, log_to_driver=False, logging_level=logging.CRITICAL, **head)  # type: ignore[arg-type]
            except Exception as error:
                raise InputError(f"--ray {address}: {str(error).strip().splitlines()[0]}") from None
        yield


def keeping_to_this_machine(home: Path) -> dict[str, str]:
    """The environment for a head node that listens on loopback and contacts nobody.

    Even with usage statistics off, a head node asks the clouds' metadata addresses where it runs, unless it finds a
    cluster configuration in its HOME. So it gets a HOME of its own, with an empty one.
    """
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or _token(),
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this makes 127.0.0.1 the node's address
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_worker_niceness": "0",  # or on a busy machine the workers would hardly run
    }


@cache
def _token() -> str:
    """Ray reads it once in a process's life."""
    return token_hex(32)


def _check_reachable(address: str) -> None:
    """A head speaks gRPC. Ray itself would go on trying any other port for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port) or "/" in address:
        raise InputError("write --ray as local, auto, or the HOST:PORT that `ray start --head` printed")
    try:
        with socket.create_connection((host, port), _CONNECT_SECONDS) as head:
            if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
                head.sendall(_HTTP2_PREFACE)
                if head.recv(4)[3:] != _HTTP2_SETTINGS:
                    raise ConnectionError("it is another kind of server, such as Ray's dashboard")
    except (OSError, UnicodeError) as error:
        raise InputError(f"--ray {address}: no Ray cluster answers there: {error}") from None


@contextmanager
def _environment(settings: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _own_signal_handler() -> Iterator[None]:
    """`ray.init` puts in a handler for SIGTERM that would exit without unwinding the run."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
