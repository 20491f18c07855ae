"""The worker's process: one for all episodes, started again if it has died, and never left behind."""

import json
import os
import subprocess
import threading
import time
import weakref
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Any

from servers.core.errors import InputError
from servers.core.io.processes import kept_command
from servers.core.io.scratch import scratch_folder

OWN_VARIABLES = ("TAU2_DATA_DIR", "TMPDIR")
"""The worker has its own values for these."""
_SECONDS = 120
_SECONDS_WITH_MODELS = 600
"""Loading may embed every document, and grading may wait for a judge."""
_SCRIPT = str(Path(__file__).with_name("worker.py"))
_QUIET = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LOGURU_LEVEL": "ERROR"}
_OUTPUT_BYTES = 1500


class WorkerError(RuntimeError):
    """The worker could not answer: tau2-bench raised an exception, or the process died or hung."""


class Worker:
    """Any thread may ask it. `loading` holds the arguments of the request that each new process is sent first."""

    def __init__(self, python: str, environment: Mapping[str, str], loading: Mapping[str, Any]) -> None:
        self.python, self._environment, self._loading = python, environment, loading
        self._process: _Process | None = None
        self._starting = threading.Lock()
        try:
            self._seconds = float(os.environ.get("TAU_MCP_TAU2_TIMEOUT") or _SECONDS)
        except ValueError:
            raise InputError("TAU_MCP_TAU2_TIMEOUT must be a number of seconds") from None
        self._long = max(self._seconds, _SECONDS_WITH_MODELS)

    def ask(self, method: str, **arguments: Any) -> Any:
        """A new process is started if one is needed, but not for an episode that went with the old one."""
        with self._starting:
            if not self._process or (self._process.ended and method not in ("call", "close")):
                self._start()
            process = self._process
        assert process
        return process.ask(method, arguments, self._long if arguments.get("judge") else self._seconds)

    def stop(self) -> None:
        if self._process:
            self._process.stop("was stopped")

    def _start(self) -> None:
        self._process = process = _Process(self.python, self._environment)
        weakref.finalize(self, process.stop, "was stopped")
        try:
            process.ask("load", self._loading, self._long)
        except BaseException:
            process.stop("could not load the domain")
            raise


class _Process:
    def __init__(self, python: str, environment: Mapping[str, str]) -> None:
        self.ended: str | None = None
        self._waiting: dict[int, Future[dict[str, Any]]] = {}
        self._ids, self._heard = count(), time.monotonic()
        self._writing, self._stopping = threading.Lock(), threading.Lock()
        self._held = ExitStack()
        folder = self._held.enter_context(scratch_folder("tau-mcp-tau2-")).path
        self._output = self._held.enter_context((folder / "output").open("a+b"))
        theirs, self._lifeline = os.pipe()
        self._child = subprocess.Popen(
            kept_command([python, _SCRIPT], theirs),
            env={**_QUIET, **os.environ, **environment, "TMPDIR": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            pass_fds=[theirs],
            start_new_session=True,
        )
        os.close(theirs)
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self, method: str, arguments: Mapping[str, Any], seconds: float) -> Any:
        """It has hung if it answers nothing at all for so long. A request that only waits its turn is no hang."""
        number, asked = next(self._ids), time.monotonic()
        self._waiting[number] = reply = Future[dict[str, Any]]()
        line = json.dumps({"id": number, "method": method, "arguments": arguments}).encode() + b"\n"
        if not self.ended:  # in a thread, since a process that hangs may not even read
            threading.Thread(target=self._send, args=(line,), daemon=True).start()
        while not (reply.done() or self.ended):
            if (left := max(asked, self._heard) + seconds - time.monotonic()) > 0:
                wait([reply], left)
            else:
                self.stop(f"answered nothing for {seconds:g} seconds (TAU_MCP_TAU2_TIMEOUT), and was stopped")
        self._waiting.pop(number)
        answer = reply.result() if reply.done() else {}
        if "result" not in answer:
            raise WorkerError(answer.get("error") or f"tau2-bench's process {self.ended}")
        return answer["result"]

    def stop(self, reason: str | None = None) -> None:
        """Without a reason, it has died."""
        with self._stopping:
            if self.ended:
                return
            os.close(self._lifeline)
            status = self._child.wait()
            self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - _OUTPUT_BYTES))
            output = self._output.read().decode(errors="replace").strip()
            self._held.close()
            self.ended = reason or f"died with status {status}" + (output and f"; its output ends with:\n{output}")
        for reply in list(self._waiting.values()):
            with suppress(Exception):  # it was answered meanwhile
                reply.set_result({})

    def _send(self, line: bytes) -> None:
        assert self._child.stdin
        with self._writing, suppress(OSError, ValueError):  # `_listen` notices that it has gone
            self._child.stdin.write(line)
            self._child.stdin.flush()

    def _listen(self) -> None:
        assert self._child.stdout
        with suppress(OSError), self._child:
            for line in self._child.stdout:
                with suppress(Exception):  # a line that its Python printed while starting, or an answer too late
                    answer = json.loads(line)
                    self._heard = time.monotonic()
                    self._waiting[answer["id"]].set_result(answer)
            self.stop()
