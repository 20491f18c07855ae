"""An OpenAI-compatible chat server on loopback, whose replies a test scripts."""

import json
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "openai/gpt-4.1"
KEY = "sk-test-0123456789abcdef"


@dataclass
class Failure:
    """An HTTP error in place of a reply."""

    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)
    code: str | None = None
    body: dict | None = None
    """The whole of the answer, in place of OpenAI's form."""


class Request(dict):
    """A request's JSON, with its `path` and `headers`."""


def says(text, **fields):
    """A `finish_reason` among the fields goes beside the message, where the API has it."""
    return {"role": "assistant", "content": text, **fields}


def calls(*pairs, text=None, **fields):
    """A reply with a tool call for each (name, arguments). Arguments given as text are sent as they are."""
    tool_calls = [
        {
            "id": f"call_{n}",
            "type": "function",
            "function": {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)},
        }
        for n, (name, arguments) in enumerate(pairs)
    ]
    return says(text, tool_calls=tool_calls, **fields)


def in_turn(*replies):
    """A script that gives the nth reply to a chat in which the model has spoken n times, and then repeats the last."""

    def script(request):
        spoken = sum(message["role"] == "assistant" for message in request["messages"][2:])
        return replies[min(spoken, len(replies) - 1)]

    return script


def small_talk(request):
    """Both parties of a short episode, in four requests: a hello, a look-up in the mock domain, an answer, a stop."""
    if is_agents(request):
        return says("All done.") if request["messages"][-1]["role"] == "tool" else calls(("get_users", {}))
    return says("Hello." if opens_episode(request) else "###STOP###")


def is_agents(request):
    """The greeting is the agent's own line, and reaches the user's model as the other side's."""
    return request["messages"][1]["role"] == "assistant"


def opens_episode(request):
    return len(request["messages"]) == 2 and not is_agents(request)


@dataclass
class ModelServer:
    url: str
    requests: list

    @property
    def arguments(self):
        """For `--agent-llm-args` and the like."""
        return {"api_base": self.url, "api_key": KEY}


@contextmanager
def model_server(script, listing=None):
    """`script` takes a request's JSON, and gives a message, a `Failure` or raw bytes.

    `listing` answers a GET, with the names of models, a `Failure` or raw bytes.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            if isinstance(listing, list):
                self.answer(None, json.dumps({"data": [{"id": name} for name in listing]}).encode())
            else:
                self.answer(None, listing or Failure(501))

        def do_POST(self):
            request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            request.path, request.headers = self.path, self.headers
            requests.append(request)
            self.answer(request, script(request))

        def answer(self, request, reply):
            failed = isinstance(reply, Failure)
            body = reply if isinstance(reply, bytes) else json.dumps(chat_body(request, reply)).encode()
            self.send_response(reply.status if failed else 200)
            kind = "text/event-stream" if body.startswith(b"data:") else "application/json"
            headers = {"Content-Type": kind, "Content-Length": len(body)}
            for name, value in (headers | (reply.headers if failed else {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 2048

        def handle_error(self, request, address):
            if not isinstance(sys.exception(), ConnectionError | json.JSONDecodeError):  # a client that was stopped
                super().handle_error(request, address)

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield ModelServer(f"http://127.0.0.1:{server.server_port}/v1", requests)
        finally:
            server.shutdown()


def chat_body(request, reply):
    if isinstance(reply, Failure):
        return reply.body or {"error": {"message": reply.message, "type": "scripted", "code": reply.code}}
    message = dict(reply)
    finish_reason = message.pop("finish_reason", "tool_calls" if reply.get("tool_calls") else "stop")
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [choice],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }
