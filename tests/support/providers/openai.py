"""OpenAI's two APIs, and the servers that copy its chat format."""

import json
import re

from tests.support.model_server import chat_body
from tests.support.providers.base import Provider, require

NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")


class OpenAI(Provider):
    model = "openai/gpt-4.1"

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.request.get("tools") or []]

    @property
    def has_result(self):
        return any(turn["role"] == "tool" for turn in self.turns)

    def check(self):
        self.require_path("/chat/completions")
        require(self.has_key, "Incorrect API key provided.", 401, "invalid_api_key")
        require(self.turns, "Invalid 'messages': empty array.")
        require(self.tools or "tool_choice" not in self.request, "'tool_choice' is only allowed with 'tools'.")
        waiting = []
        for turn in self.turns:
            if turn["role"] == "tool":
                require(turn["tool_call_id"] in waiting, "A 'tool' message must answer a message with 'tool_calls'.")
                waiting.remove(turn["tool_call_id"])
                continue
            require(not waiting, "A message with 'tool_calls' must be followed by a tool message for each.")
            made = turn.get("tool_calls") or []
            require(made or turn.get("content") is not None, "Invalid value for 'content': expected a string.")
            require(len(made) <= 128, "Invalid 'tool_calls': array too long.", code="array_above_max_length")
            require(all(NAME.fullmatch(call["function"]["name"]) for call in made), "Invalid 'function.name'.")
            waiting = [call["id"] for call in made]
        require(not waiting, "A message with 'tool_calls' must be followed by a tool message for each.")

    def answer(self, reply):
        body = chat_body(self.request, reply)
        if not self.request.get("stream"):
            return body
        choice = body["choices"][0]
        delta = choice.pop("message")
        if made := delta.get("tool_calls"):
            delta["tool_calls"] = [call | {"index": n} for n, call in enumerate(made)]
        usage = body.pop("usage")
        chunks = [{"choices": [{"index": 0, "delta": delta}]}, {"choices": [choice | {"delta": {}}]}]
        if self.request.get("stream_options", {}).get("include_usage"):
            chunks.append({"choices": [], "usage": usage})
        events = [json.dumps(body | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
        return "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"]).encode()


class Azure(OpenAI):
    model = "azure/gpt-4.1"
    base_path = ""
    key_header = "api-key"

    @classmethod
    def arguments(cls, address):
        return super().arguments(address) | {"api_version": "2024-10-21"}

    def check(self):
        require(re.match(r"/openai/deployments/.*\?api-version=", self.request.path), "Resource not found", 404)
        super().check()


class Groq(OpenAI):
    model = "groq/openai/gpt-oss-120b"
    base_path = "/openai/v1"

    def check(self):
        super().check()
        known = {"role", "content", "name", "tool_calls", "tool_call_id", "function_call", "reasoning"}
        for turn in self.turns:
            require(turn.keys() <= known, f"property '{min(turn.keys() - known, default='')}' is unsupported")


class Vllm(OpenAI):
    model = "hosted_vllm/my-model"


class Responses(Provider):
    """A scripted reply may also have `commentary`, which comes before its text as a message of its own."""

    model = "openai/responses/gpt-5"
    turns_field = "input"

    @property
    def tools(self):
        return [tool["name"] for tool in self.request.get("tools") or []]

    @property
    def has_result(self):
        return bool(self._ids("function_call_output"))

    def _ids(self, kind):
        return sorted(item["call_id"] for item in self.turns if item.get("type") == kind)

    def check(self):
        self.require_path("/responses")
        require(self.has_key, "Incorrect API key provided.", 401, "invalid_api_key")
        require(self.turns, "One of 'input' or 'previous_response_id' must be provided.")
        require(self._ids("function_call") == self._ids("function_call_output"), "No tool output found for a call.")
        for item, after in zip(self.turns, [*self.turns[1:], {}], strict=True):
            followed = after.get("type") == "function_call" or after.get("role") == "assistant"
            require(item.get("type") != "reasoning" or followed, "A 'reasoning' item lacks its following item.")

    def answer(self, reply):
        output = []
        if thought := reply.get("reasoning_content"):
            summary = [{"type": "summary_text", "text": thought}]
            output.append({"type": "reasoning", "summary": summary, "encrypted_content": "ENCRYPTED"})
        for name, phase in (("commentary", "commentary"), ("content", "final_answer"), ("refusal", "final_answer")):
            if text := reply.get(name):
                said = {"type": "output_text", "text": text, "annotations": []}
                part = {"type": "refusal", "refusal": text} if name == "refusal" else said
                output.append({"type": "message", "role": "assistant", "phase": phase, "content": [part]})
        for call_id, name, arguments in self.calls_of(reply):
            output.append({"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments})
        prefixes = {"reasoning": "rs", "message": "msg", "function_call": "fc"}
        for n, item in enumerate(output):
            item |= {"id": f"{prefixes[item['type']]}_{len(self.turns)}_{n}", "status": "completed"}
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
        body = {"id": "resp_1", "object": "response", "created_at": 1, "model": self.request["model"], "usage": usage}
        if cut := {"length": "max_output_tokens", "content_filter": "content_filter"}.get(reply.get("finish_reason")):
            return body | {"status": "incomplete", "incomplete_details": {"reason": cut}, "output": output}
        return body | {"status": "completed", "output": output}
