"""Ollama's own chat API."""

import json

from tests.support.providers.base import Provider, require, with_arguments

DEFAULT_CONTEXT = 4096
MODEL_CONTEXT = 40960


class Ollama(Provider):
    model = "ollama_chat/qwen3"
    base_path = ""

    @classmethod
    def arguments(cls, address):
        return {"api_base": address}

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.request.get("tools") or []]

    @property
    def has_result(self):
        return any(turn["role"] == "tool" for turn in self.turns)

    @property
    def context(self):
        return min(self.request.get("options", {}).get("num_ctx", DEFAULT_CONTEXT), MODEL_CONTEXT)

    @property
    def tokens(self):
        return len(json.dumps([self.turns, self.request.get("tools")])) // 4

    @property
    def is_cut(self):
        """Ollama does not refuse a prompt that is longer than its context. It drops part of it and says nothing."""
        return self.tokens > self.context

    def lookup(self):
        if self.request.path.endswith("/api/show"):
            about = {"general.architecture": "qwen3", "qwen3.context_length": MODEL_CONTEXT}
            return {"template": "{{ .Tools }}", "capabilities": ["completion", "tools"], "model_info": about}
        return None

    def check(self):
        require(self.request.path == "/api/chat", "404 page not found", 404)
        made = [call for turn in self.turns for call in turn.get("tool_calls") or []]
        require(all(isinstance(call["function"]["arguments"], dict) for call in made), "cannot unmarshal arguments")

    def answer(self, reply):
        made = self.calls_of(reply)
        message = {"role": "assistant", "content": reply["content"] or ""}
        if thought := reply.get("reasoning_content"):
            message["thinking"] = thought
        if made:
            message["tool_calls"] = [{"function": {"name": name, "arguments": f"@{id}"}} for id, name, _ in made]
        body = {"model": self.request["model"], "message": message, "done": True}
        body |= {"prompt_eval_count": min(self.tokens, self.context), "eval_count": 10}
        return with_arguments(body | {"done_reason": reply.get("finish_reason", "stop")}, made)

    def error(self, failure):
        return {"error": failure.message}
