"""An agent that tries its model `TRIES` times a turn, and then does what `THEN` says, whatever went wrong."""

import json
import os
import time
from urllib.request import Request, urlopen


def post(url, body, headers):
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream", **headers}
    return json.load(urlopen(Request(url, json.dumps(body).encode(), headers), timeout=float(os.getenv("WAIT", "60"))))


def ask(message):
    url = os.getenv("DIRECT") or os.environ["OPENAI_BASE_URL"]
    body = {"model": os.getenv("MODEL", "gpt-4.1"), "messages": [{"role": "user", "content": f"PRIVATE {message}"}]}
    for _ in range(int(os.getenv("TRIES", "1"))):
        try:
            answer = post(f"{url}/chat/completions", body, {"Authorization": "Bearer sk-from-a-vault"})
            return answer["choices"][0]["message"]["content"]
        except OSError:
            pass
    return None


def agent(conversation):
    for message in conversation:
        reply, then = ask(message), os.getenv("THEN")
        if then == "crash":
            raise RuntimeError("a bug")
        if then == "leave":
            return
        if then == "hang":
            time.sleep(60)
        if then == "transfer":
            call = {"name": "transfer_to_human_agents", "arguments": {"summary": "Help."}}
            post(conversation.mcp_url, {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}, {})
        conversation.say(reply or "Sorry, I cannot help.", usage=json.loads(os.getenv("USAGE", "null")))
