"""What the model proxy adds to a request: CPU time, and the wait for a stream's first byte.

python -m benchmarks.proxy

The model and the agent are in other processes, so this process's CPU time is the proxy's alone.
"""

import asyncio
import http.client
import json
import multiprocessing
import socket
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from statistics import median
from urllib.parse import urlsplit

from aiohttp import web

from client.models.pacing import Stopwatch
from client.models.proxy.server import model_proxy
from client.models.proxy.traffic import Accounting, ModelTraffic
from client.models.proxy.upstreams import upstreams_for
from servers.core.episode import Usage

EVENTS, PAUSE = 100, 0.3
CHAT = {"model": "gpt-4.1", "messages": [{"role": "user", "content": "word " * 10_000}]}
LAST = {
    "model": "gpt-4.1",
    "choices": [{"message": {"content": "word " * EVENTS}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 10_000, "completion_tokens": EVENTS},
}
PIECE = {"model": "gpt-4.1", "usage": None, "choices": [{"delta": {"content": "word "}, "finish_reason": None}]}


async def answer(request):
    asked = await request.json()
    if not asked.get("stream"):
        return web.json_response(LAST)
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    for _ in range(asked["events"] - 1):
        await response.write(f"data: {json.dumps(PIECE)}\n\n".encode())
        if asked["gap"]:
            await asyncio.sleep(asked["gap"])
    await response.write(f"data: {json.dumps(LAST)}\n\ndata: [DONE]\n\n".encode())
    return response


def model(listener):
    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    web.run_app(app, sock=listener, print=None)


def agent(base_url, count, fields):
    """The median wait for the first byte of an answer's body."""
    url, body, waits = urlsplit(base_url), json.dumps(CHAT | fields).encode(), []
    with closing(http.client.HTTPConnection(url.netloc)) as connection:
        for _ in range(count):
            started = time.perf_counter()
            connection.request("POST", f"{url.path}/chat/completions", body, {"Authorization": "Bearer sk-dummy"})
            response = connection.getresponse()
            response.read(1)
            waits.append(time.perf_counter() - started)
            response.read()
    return median(waits)


async def measure(direct, agents):
    def ask(*arguments):
        return asyncio.wrap_future(agents.submit(agent, *arguments))

    usage = Usage()
    traffic = ModelTraffic(Accounting(), usage, Stopwatch(), patience=300)
    async with model_proxy(upstreams_for({"OPENAI_BASE_URL": direct})[:1], traffic) as given:
        proxied = given["OPENAI_BASE_URL"]
        await ask(proxied, 5, {})
        for name, count, fields in [
            ("a whole answer", 500, {}),
            (f"a stream of {EVENTS} events, sent at once", 200, {"stream": True, "events": EVENTS, "gap": 0}),
            (f"a stream of {EVENTS} events, 2 ms apart", 10, {"stream": True, "events": EVENTS, "gap": 0.002}),
        ]:
            started = time.process_time()
            await ask(proxied, count, fields)
            print(f"{name}: {(time.process_time() - started) / count * 1000:.2f} ms of CPU a request")
        for name, url in ("directly", direct), ("through the proxy", proxied):
            wait = await ask(url, 9, {"stream": True, "events": 2, "gap": PAUSE})
            print(f"the first byte of a stream that then pauses for {PAUSE} s, {name}: {wait * 1000:.1f} ms")
    assert usage.output_tokens == EVENTS * len(traffic.requests) > 0


def main():
    processes = multiprocessing.get_context("spawn")
    with socket.create_server(("127.0.0.1", 0)) as listener, ProcessPoolExecutor(1, processes) as agents:
        server = processes.Process(target=model, args=[listener], daemon=True)
        server.start()
        asyncio.run(measure(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", agents))


if __name__ == "__main__":
    main()
