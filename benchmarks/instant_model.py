"""A scripted model for the official airline tasks, with which every episode passes in 20 requests.

The user's model is asked 6 times, and the agent's 14. In each of its 5 turns the agent calls tools and then speaks. Its
9 replies with calls hold the task's reference actions, after look-ups of the customer and their reservations.

python -m benchmarks.instant_model DATA [DELAY]    serves it on loopback, and prints its base URL
"""

import asyncio
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from urllib.request import urlopen

from aiohttp import web

REQUESTS = 20
_CALLING_REPLIES = (2, 2, 2, 2, 1)
"""For each of the agent's turns."""
_AGENT_SAYS = "Thank you. I have looked at your account and your reservations, and this is what I found there. " * 3
_USER_SAYS = "Yes, that is right. Please go ahead, and tell me if you need anything else from me."


class InstantModel:
    def __init__(self, data):
        folder = Path(data, "data/tau2/domains/airline")
        tasks, db = (json.loads((folder / name).read_text("utf-8")) for name in ("tasks.json", "db.json"))
        scenarios = [" ".join(filter(None, task["user_scenario"]["instructions"].values())) for task in tasks]
        self.words = list(map(words_of, scenarios))
        self.lines = [agents_lines(task, words, db["users"]) for task, words in zip(tasks, self.words, strict=True)]
        self.task_in = cache(self._task_in)

    def reply(self, messages, as_agent):
        spoken = sum(message["role"] == "assistant" for message in messages[2:])
        if as_agent:
            return self.lines[int(re.search(r"case (\d+)", messages[2]["content"])[1])][spoken]
        if not spoken:
            return says(f"Hello, I call about case {self.task_in(messages[0]['content'])}.")
        return says(_USER_SAYS if spoken < len(_CALLING_REPLIES) else "###STOP###")

    def _task_in(self, prompt):
        """The nearest task, since another harness may word some of them differently."""
        seen = words_of(prompt.rpartition("<scenario>")[2])
        return max(range(len(self.words)), key=lambda n: len(seen & self.words[n]) / len(seen | self.words[n]))


def agents_lines(task, words, users):
    criteria, count = task["evaluation_criteria"], sum(_CALLING_REPLIES)
    user = users[min(words & users.keys() or users)]
    look_ups = [("get_user_details", {"user_id": user["user_id"]})]
    look_ups += [("get_reservation_details", {"reservation_id": each}) for each in user["reservations"]]
    actions = [(action["name"], action["arguments"]) for action in criteria["actions"]]
    calls = [
        {"id": f"call_{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for n, (name, arguments) in enumerate([*islice(cycle(look_ups), max(0, count - len(actions))), *actions])
    ]
    shares = (calls[n * len(calls) // count : (n + 1) * len(calls) // count] for n in range(count))
    calling = (says(None) | {"tool_calls": share} for share in shares)
    speech = says(" ".join([_AGENT_SAYS, *(f"Note: {fact}." for fact in criteria["communicate_info"])]))
    return [line for replies in _CALLING_REPLIES for line in (*islice(calling, replies), speech)]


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


def stats_of(url):
    with urlopen(f"{url}/stats") as response:
        return json.load(response)


if __name__ == "__main__":
    data, *delay = sys.argv[1:]
    asyncio.run(serve(InstantModel(data), float(delay[0]) if delay else 0))
