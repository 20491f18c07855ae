"""A model that answers at once: as agent it plays a task's reference actions and a closing line, and as user it opens
the conversation and then stops it.

python -m benchmarks.instant_model DATA [DELAY]    serves it on loopback, and prints its base URL
python -m benchmarks.instant_model DATA run ...    is `evaluator run ...` with this model in place of litellm
"""

import asyncio
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from aiohttp import web


class InstantModel:
    def __init__(self, data):
        self.tasks = json.loads(Path(data, "data/tau2/domains/airline/tasks.json").read_text("utf-8"))
        self.words = [words_of(" ".join(filter(None, t["user_scenario"]["instructions"].values()))) for t in self.tasks]
        self.task_in = cache(self._task_in)

    def reply(self, messages, as_agent):
        if not as_agent:
            opening = len(messages) <= 2
            return says(
                f"Hello, I call about case {self.task_in(messages[0]['content'])}." if opening else "###STOP###"
            )
        opening = next(message["content"] for message in messages if message["role"] == "user")
        criteria = self.tasks[int(re.search(r"case (\d+)", opening)[1])]["evaluation_criteria"]
        made = sum(message["role"] == "tool" for message in messages)
        if made >= len(criteria["actions"]):
            return says(" ".join(["That is all done.", *(f"Note: {fact}." for fact in criteria["communicate_info"])]))
        action = criteria["actions"][made]
        function = {"name": action["name"], "arguments": json.dumps(action["arguments"])}
        return says(None) | {"tool_calls": [{"id": f"call_{made}", "type": "function", "function": function}]}

    def _task_in(self, prompt):
        """The nearest task, since another harness may word some of them differently."""
        seen = words_of(prompt.rpartition("<scenario>")[2])
        return max(range(len(self.tasks)), key=lambda n: len(seen & self.words[n]) / len(seen | self.words[n]))


def words_of(text):
    return set(re.findall(r"\w+", text))


def says(text):
    return {"role": "assistant", "content": text}


async def serve(model, delay):
    """`GET /stats` gives the number of requests, and the most that were in flight, since it was last asked."""
    stats = {"requests": 0, "in_flight": 0, "most_in_flight": 0}

    async def complete(request):
        body = await request.json()
        stats["requests"] += 1
        stats["in_flight"] += 1
        stats["most_in_flight"] = max(stats["most_in_flight"], stats["in_flight"])
        await asyncio.sleep(delay)
        stats["in_flight"] -= 1
        message = model.reply(body["messages"], bool(body.get("tools")))
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        about = {"id": "instant", "object": "chat.completion", "created": 0, "model": body["model"]}
        return web.json_response(about | {"choices": [choice], "usage": usage})

    async def report(request):
        response = web.json_response(stats)
        stats.update(requests=0, most_in_flight=0)
        return response

    app = web.Application(client_max_size=1 << 24)
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/stats", report)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=4096).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.Event().wait()


@contextmanager
def instant_server(data, delay=0.0):
    """The server's address. It runs in another process, so that its CPU time is nobody's."""
    command = [sys.executable, "-m", __spec__.name, str(data), str(delay)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def run_without_model_client(model, arguments):
    from client.models.model import Model
    from evaluator.cli import main

    async def complete(self, chat, usage, take=0, **request):
        return model.reply(chat, "tools" in request)

    async def check(self):
        pass

    Model.complete, Model.check = complete, check
    return main(arguments)


if __name__ == "__main__":
    data, *rest = sys.argv[1:]
    if rest[:1] == ["run"]:
        raise SystemExit(run_without_model_client(InstantModel(data), rest))
    asyncio.run(serve(InstantModel(data), float(rest[0]) if rest else 0))
