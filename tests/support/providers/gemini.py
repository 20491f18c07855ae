"""Gemini's generateContent API."""

from tests.support.providers.base import Provider, require, with_arguments

SIGNATURE = "U0lHTkVE"
_STATUSES = {400: "INVALID_ARGUMENT", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}


def _parts(turn, *spellings):
    """The API takes each field in camel case or in snake case."""
    return [part for part in turn["parts"] if part.keys() & set(spellings)]


def _results(turn):
    return _parts(turn, "functionResponse", "function_response")


class Gemini(Provider):
    model = "gemini/gemini-2.5-pro"
    base_path = "/v1beta"
    turns_field = "contents"
    key_header = "x-goog-api-key"

    @property
    def tools(self):
        groups = self.request.get("tools") or []
        return [tool["name"] for group in groups for declared in group.values() for tool in declared]

    @property
    def has_result(self):
        return any(map(_results, self.turns))

    def check(self):
        self.require_path(":generateContent")
        require(self.has_key, "API key not valid. Please pass a valid API key.")
        require(self.turns, "contents is not specified")
        waiting = []
        for n, turn in enumerate(self.turns):
            require(turn["parts"], "contents.parts must not be empty.")
            require(len(_results(turn)) == len(waiting), "Each function call part needs a function response part.")
            waiting = _parts(turn, "functionCall", "function_call")
            after_user = n and self.turns[n - 1].get("role") != "model"
            require(after_user or not waiting, "A function call turn must come after a user turn or a response.")

    def answer(self, reply):
        parts, made = [], self.calls_of(reply)
        if thought := reply.get("reasoning_content"):
            parts.append({"text": thought, "thought": True})
        if reply["content"]:
            parts.append({"text": reply["content"]})
        for n, (id, name, _) in enumerate(made):
            signed = {} if n else {"thoughtSignature": SIGNATURE}
            parts.append({"functionCall": {"name": name, "args": f"@{id}"}, **signed})
        reason = reply.get("finish_reason", "STOP")
        candidate = {"finishReason": {"length": "MAX_TOKENS", "content_filter": "SAFETY"}.get(reason, reason)}
        if parts:
            candidate["content"] = {"role": "model", "parts": parts}
        usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
        return with_arguments({"candidates": [candidate], "usageMetadata": usage}, made)

    def error(self, failure):
        status = _STATUSES.get(failure.status, "UNAVAILABLE")
        return {"error": {"code": failure.status, "message": failure.message, "status": status}}
