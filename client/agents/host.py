"""What an agent function is given, and the script that runs one in a process of its own: `host.py FILE NAME`.

It may run in any Python from 3.9 up, where tau-mcp is not installed, so it uses the standard library alone. It trades
lines of JSON with `PythonAgent` over standard input and output, which the function itself cannot reach.
"""

from __future__ import annotations

import asyncio
import importlib.util
import inspect
import json
import os
import sys
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any


class Conversation:
    """What an agent function is given. Iterate over it, with `for` or `async for`, to get the user's messages."""

    def __init__(self, mcp_url: str, policy: str, exchange: Callable[[str | None], Future[str | None]]) -> None:
        self.mcp_url = mcp_url
        """This episode's tools, over Streamable HTTP."""
        self.policy = policy
        self._exchange = exchange
        """Sends a reply, if one is owed, and gives the next message. It works from any thread."""
        self._said: list[str] = []
        self._owes_reply = False

    def say(self, text: str) -> None:
        """Reply to the user. All that is said in one turn is sent together, when the next message is asked for."""
        if not isinstance(text, str):
            raise TypeError(f"say() takes text, not {type(text).__name__}")
        self._said.append(text)

    async def __aiter__(self) -> AsyncIterator[str]:
        while (message := await asyncio.wrap_future(self._next())) is not None:
            yield message

    def __iter__(self) -> Iterator[str]:
        if asyncio._get_running_loop():
            raise TypeError("in an async function, read the conversation with `async for`")
        while (message := self._next().result()) is not None:
            yield message

    def _next(self) -> Future[str | None]:
        reply = self._take_said() if self._owes_reply else None
        self._owes_reply = True
        return self._exchange(reply)

    def _take_said(self) -> str:
        said, self._said = self._said, []
        return "\n\n".join(said)


def _load(file: Path, name: str) -> Any:
    """The file's neighbours can be imported, and so can the package that it is in."""
    root, module_name = file.parent, file.stem
    while (root / "__init__.py").exists():
        root, module_name = root.parent, f"{root.name}.{module_name}"
    sys.path[:0] = [str(file.parent), str(root)]
    spec = importlib.util.spec_from_file_location(module_name, file)
    if spec is None or spec.loader is None:
        sys.exit(f"{file.name} is not a Python file")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(module_name, module)
    spec.loader.exec_module(module)
    if not callable(function := getattr(module, name, None)):
        sys.exit(f"{file.name} has no function {name!r}")
    return function


async def _awaited(result: Awaitable[object]) -> None:
    await result


def _main(file: str, name: str) -> None:
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]
    sys.argv = [file]
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def exchange(reply: str | None) -> str | None:
        print(json.dumps({"reply": reply}), file=outbox, flush=True)
        message: str | None = json.loads(inbox.readline() or "{}").get("message")
        return message

    function = _load(Path(file), name)
    if not (url := os.environ["TAU_MCP_URL"]):  # it was only to be loaded
        return
    thread = ThreadPoolExecutor(1)
    policy = Path(os.environ["TAU_POLICY_FILE"]).read_text("utf-8")
    conversation = Conversation(url, policy, lambda reply: thread.submit(exchange, reply))
    try:
        if inspect.isawaitable(result := function(conversation)):
            asyncio.run(_awaited(result))
    except SystemExit as leaving:
        if leaving.code:
            raise
    print(json.dumps({"last_words": conversation._take_said()}), file=outbox, flush=True)


def _leave_at_once(error: BaseException) -> None:
    """As Python would on this error, but without waiting for the agent's threads."""
    code = error.code if isinstance(error, SystemExit) else traceback.format_exc().rstrip()
    if code and not isinstance(code, int):
        print(code, file=sys.stderr, flush=True)
    os._exit(code if isinstance(code, int) else int(bool(code)))


if __name__ == "__main__":
    try:
        _main(*sys.argv[1:])
    except BaseException as error:
        _leave_at_once(error)
