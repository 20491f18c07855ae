"""What the mocks of all providers have in common."""

import json
from hashlib import sha256

from tests.support.model_server import KEY, Failure


class Refused(Exception):
    def __init__(self, failure):
        self.failure = failure


def require(holds, message, status=400, code=None):
    if not holds:
        raise Refused(Failure(status, message, code=code))


class Provider:
    """One request. A subclass has `tools`, `has_result`, `check` for the rules, and `answer` to word a reply."""

    model = ""
    base_path = "/v1"
    turns_field = "messages"
    key_header = "Authorization"

    def __init__(self, request):
        self.request = request
        self.turns = request.get(self.turns_field) or []

    @classmethod
    def arguments(cls, address):
        return {"api_base": address + cls.base_path, "api_key": KEY}

    @property
    def is_agents(self):
        return "<policy>" in json.dumps(self.request)

    @property
    def has_key(self):
        return KEY in self.request.headers.get(self.key_header, "") + self.request.path

    def lookup(self):
        """The answer to a request that asks about the model and not for a reply."""

    def error(self, failure):
        """The body of an error, where that is not in OpenAI's form."""

    def require_path(self, end):
        require(self.request.path.partition("?")[0].endswith(end), f"Invalid URL (POST {self.request.path})", 404)

    def calls_of(self, reply):
        """The id, name and arguments, as JSON text, of each call of a scripted reply."""
        return [
            (f"call_{len(self.turns)}_{n}", call["function"]["name"], call["function"]["arguments"])
            for n, call in enumerate(reply.get("tool_calls") or [])
        ]


def with_arguments(body, made):
    """A body as bytes, with the arguments of each call in place of `"@ID"`. They may be more than Python can parse."""
    text = json.dumps(body)
    for call_id, _, arguments in made:
        text = text.replace(f'"@{call_id}"', arguments or "{}")
    return text.encode()


def signature(turns):
    """A signature that holds only after these very turns. Marks for the prompt cache move, so they are left out."""

    def unmarked(value):
        if isinstance(value, list):
            return [unmarked(item) for item in value if not (isinstance(item, dict) and "cachePoint" in item)]
        if isinstance(value, dict):
            return {name: unmarked(item) for name, item in value.items() if name != "cache_control"}
        return value

    return sha256(json.dumps(unmarked(turns), sort_keys=True).encode()).hexdigest()
