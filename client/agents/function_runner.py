"""What an agent function is given. As a script with the arguments FILE NAME, runs one in a process of its own.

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
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, NoReturn

_MODEL_CLIENTS = {"openai", "anthropic", "google", "litellm", "pydantic_ai", "agents", "groq", "mistralai", "ollama"}
_HTTP_CLIENTS = {"httpx", "httpx2", "requests", "aiohttp", "urllib"}
_UNREACHABLE = {
    *("APIConnectionError", "NetworkError", "TimeoutException", "RemoteProtocolError", "ProxyError"),
    *("ConnectionError", "Timeout", "ClientConnectionError"),
}
"""The base classes, in those packages, of the errors for a request that got no answer."""


class Conversation:
    """What an agent function is given. Iterate over it, with `for` or `async for`, to get the user's messages."""

    def __init__(
        self,
        mcp_url: str,
        policy: str,
        exchange: Callable[[str | None], Future[str | None]],
        report: Callable[[dict[str, Any]], object] = lambda usage: None,
    ) -> None:
        self.mcp_url = mcp_url
        """This episode's tools, over Streamable HTTP."""
        self.policy = policy
        self._exchange = exchange
        """Sends a reply, if one is owed, and gives the next message. It works from any thread."""
        self._report = report
        self._said: list[str] = []
        self._owes_reply = False
        self._outage: str | None = None

    def say(self, text: str, usage: object = None) -> None:
        """Reply to the user. All that is said in one turn is sent together, when the next message is asked for.

        `usage` is what the agent's model has used since the last report: a dict, or an SDK's own usage object.
        """
        if not isinstance(text, str):
            raise TypeError(f"say() takes text, not {type(text).__name__}")
        if usage is not None:
            self._report(_plain_usage(usage))
        self._said.append(text)

    def outage(self, reason: str) -> NoReturn:
        """Give up because something that the agent depends on is down. There is no score, and a resume tries again."""
        self._outage = str(reason)
        raise ConnectionError(self._outage)

    async def __aiter__(self) -> AsyncIterator[str]:
        while (message := await asyncio.wrap_future(self._next())) is not None:
            yield message

    def __iter__(self) -> Iterator[str]:
        with suppress(RuntimeError):  # which says that no event loop is running
            asyncio.get_running_loop()
            raise TypeError("in an async function, read the conversation with `async for`")
        while (message := self._next().result()) is not None:
            yield message

    def _next(self) -> Future[str | None]:
        if self._outage is not None:  # even if the agent caught the exception
            self.outage(self._outage)
        reply = self._take_said() if self._owes_reply else None
        self._owes_reply = True
        return self._exchange(reply)

    def _take_said(self) -> str:
        said, self._said = self._said, []
        return "\n\n".join(said)


def _plain_usage(usage: object) -> dict[str, Any]:
    def field(*names: str) -> Any:
        values = (usage.get(name) if isinstance(usage, Mapping) else getattr(usage, name, None) for name in names)
        return next((value for value in values if value is not None), None)

    def number(*names: str) -> float | None:
        value = field(*names)
        if value is not None and not (isinstance(value, (int, float, Decimal)) and 0 <= float(value) < 1e12):
            raise ValueError(f"say() needs a number of 0 or more as the usage's {names[0]}, not {value!r}")
        return None if value is None else float(value)

    prompt = number("input_tokens", "prompt_tokens", "prompt_token_count")
    output = number("output_tokens", "completion_tokens", "candidates_token_count")
    cost, requests, model = number("cost"), number("requests"), field("model")
    if prompt is None and output is None and cost is None:
        raise TypeError("say() takes a usage that has input_tokens and output_tokens, or a cost")
    read, written = (int(number(f"cache_{kind}_input_tokens") or 0) for kind in ("read", "creation"))
    apart = 0 if field("prompt_tokens") else read + written  # only Anthropic's own count leaves them out
    return {
        "input_tokens": int(prompt or 0) + apart,
        "output_tokens": int(output or 0) + int(number("thoughts_token_count") or 0),
        "cache_read": read,
        "cache_written": written,
        "cost": cost,
        "requests": 1 if requests is None else int(requests),
        "model": model if isinstance(model, str) else None,
    }


def failed_requests(error: BaseException) -> list[dict[str, Any]]:
    """The failed requests behind an exception, as JSON, however a framework has wrapped or grouped them."""
    found, errors = [], [error]
    for each in errors:
        request = _failed_request(each)
        if request:
            found.append(request)
        if not (request and (request["status"] or request["unreachable"])):
            behind = each.__cause__ if each.__suppress_context__ else each.__context__
            members = getattr(each, "exceptions", None)
            inner = [behind, *(members if isinstance(members, tuple) else ())]
            errors += [one for one in inner if isinstance(one, BaseException) and one not in errors]
    return found


def _failed_request(error: BaseException) -> dict[str, Any] | None:
    """The clients cannot be imported here, so their errors are known by the package that defines or raises them."""
    clients = _MODEL_CLIENTS | _HTTP_CLIENTS
    classes = [kind for kind in type(error).__mro__ if _package(kind.__module__) in clients]
    raised_in = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)][-1:]
    to_model = any(_package(name) in _MODEL_CLIENTS for name in [*raised_in, *(kind.__module__ for kind in classes)])
    if not (classes or to_model):
        return None
    response = getattr(error, "response", None)
    statuses = [getattr(part, name, None) for part in (error, response) for name in ("status_code", "status", "code")]
    headers = getattr(response, "headers", None) or getattr(error, "headers", None) or {}
    text = f"{type(error).__name__}: {error}"
    with suppress(Exception):  # there may be no response, or one whose body was never read
        text += "" if to_model else f" {response.text}"  # type: ignore[union-attr]
    return {
        "status": next((status for status in statuses if isinstance(status, int) and 400 <= status < 600), None),
        "unreachable": any(kind.__name__ in _UNREACHABLE for kind in classes),
        "to_model": to_model,
        "headers": {name: value for name, value in headers.items() if name.lower().startswith("retry-after")},
        "text": text,
    }


def _package(module: str) -> str:
    return module.partition(".")[0]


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

    def tell(**line: object) -> None:
        print(json.dumps(line), file=outbox, flush=True)

    def exchange(reply: str | None) -> str | None:
        tell(reply=reply)
        message: str | None = json.loads(inbox.readline() or "{}").get("message")
        return message

    function = _load(Path(file), name)
    if not (url := os.environ["TAU_MCP_URL"]):  # it was only to be loaded
        return
    thread = ThreadPoolExecutor(1)
    policy = Path(os.environ["TAU_POLICY_FILE"]).read_text("utf-8")
    conversation = Conversation(
        url, policy, lambda reply: thread.submit(exchange, reply), lambda usage: tell(usage=usage)
    )
    try:
        if inspect.isawaitable(result := function(conversation)):
            asyncio.run(_awaited(result))
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            tell(outage=conversation._outage, failed_requests=failed_requests(error))
            raise
    tell(outage=conversation._outage, last_words=conversation._take_said())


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
