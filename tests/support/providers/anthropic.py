"""Claude, through Anthropic's Messages API and through Bedrock's Converse API."""

from tests.support.providers.base import Provider, require, signature, with_arguments

_ERRORS = {401: "authentication", 403: "permission", 404: "not_found", 429: "rate_limit", 529: "overloaded"}


class Anthropic(Provider):
    model = "anthropic/claude-sonnet-4-5"
    base_path = ""
    key_header = "x-api-key"

    @property
    def tools(self):
        return [tool["name"] for tool in self.request.get("tools") or []]

    @property
    def has_result(self):
        return any(self.results(turn) for turn in self.turns)

    def uses(self, turn):
        return [block["id"] for block in turn["content"] if block["type"] == "tool_use"]

    def results(self, turn):
        return [block["tool_use_id"] for block in turn["content"] if block["type"] == "tool_result"]

    def signatures(self, turn):
        return [block["signature"] for block in turn["content"] if block["type"] == "thinking"]

    def check(self):
        self.require_path("/v1/messages")
        require(self.has_key, "invalid x-api-key", 401)
        require("max_tokens" in self.request, "max_tokens: Field required")
        forced = self.request.get("tool_choice", {}).get("type") in ("any", "tool")
        self.check_chat(self.request.get("thinking"), self.request.get("temperature", 1), forced)

    def check_chat(self, thinking, temperature, forced):
        if thinking and thinking["type"] != "disabled":
            require(temperature == 1, "`temperature` may only be set to 1 when thinking is enabled.")
            require(not forced, "Thinking may not be enabled when tool_choice forces tool use.")
        require(self.turns, "messages: at least one message is required")
        require(self.turns[0]["role"] == "user", "A conversation must start with a user message.")
        require(self.turns[-1]["role"] == "user", "The conversation must end with a user message.")
        waiting = []
        for n, turn in enumerate(self.turns):
            require(turn["content"], f"messages.{n}: all messages must have non-empty content")
            blank = any(not block.get("text", "x").strip() for block in turn["content"])
            require(not blank, f"messages.{n}: text content blocks must contain non-whitespace text")
            require(sorted(self.results(turn)) == sorted(waiting), f"messages.{n}: `tool_use` without `tool_result`")
            waiting = self.uses(turn)
            signed = set(self.signatures(turn)) <= {signature(self.turns[:n])}
            require(signed, f"messages.{n}: Invalid `signature` in `thinking` block")

    def stop_reason(self, reply, filtered):
        reason = reply.get("finish_reason", "tool_use" if reply.get("tool_calls") else "end_turn")
        return {"length": "max_tokens", "content_filter": filtered}.get(reason, reason)

    def answer(self, reply):
        content, made = [], self.calls_of(reply)
        if thought := reply.get("reasoning_content"):
            content.append({"type": "thinking", "thinking": thought, "signature": signature(self.turns)})
        if reply["content"]:
            content.append({"type": "text", "text": reply["content"]})
        content += [{"type": "tool_use", "id": id, "name": name, "input": f"@{id}"} for id, name, _ in made]
        body = {"id": "msg_1", "type": "message", "role": "assistant", "model": self.request["model"]}
        body |= {"content": content, "stop_reason": self.stop_reason(reply, "refusal")}
        return with_arguments(body | {"usage": {"input_tokens": 100, "output_tokens": 10}}, made)

    def error(self, failure):
        kind = _ERRORS.get(failure.status, "api" if failure.status >= 500 else "invalid_request")
        return {"type": "error", "error": {"type": f"{kind}_error", "message": failure.message}}


class Bedrock(Anthropic):
    """Reached with a Bedrock API key, so that no AWS credentials are looked for."""

    model = "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0"
    key_header = "Authorization"

    @classmethod
    def arguments(cls, address):
        return super().arguments(address) | {"aws_region_name": "us-east-1"}

    @property
    def tools(self):
        listed = self.request.get("toolConfig", {}).get("tools", [])
        return [tool["toolSpec"]["name"] for tool in listed if "toolSpec" in tool]

    def uses(self, turn):
        return [block["toolUse"]["toolUseId"] for block in turn["content"] if "toolUse" in block]

    def results(self, turn):
        return [block["toolResult"]["toolUseId"] for block in turn["content"] if "toolResult" in block]

    def signatures(self, turn):
        thoughts = [block["reasoningContent"] for block in turn["content"] if "reasoningContent" in block]
        return [thought["reasoningText"]["signature"] for thought in thoughts]

    def check(self):
        self.require_path("/converse")
        require(self.has_key, "Authentication failed: Please make sure your API Key is valid.", 403)
        require(self.tools or not self.has_result, "The toolConfig field must be defined when using toolUse blocks.")
        self.check_chat(
            self.request.get("additionalModelRequestFields", {}).get("thinking"),
            self.request.get("inferenceConfig", {}).get("temperature", 1),
            self.request.get("toolConfig", {}).get("toolChoice", {}).keys() & {"any", "tool"},
        )

    def answer(self, reply):
        content, made = [], self.calls_of(reply)
        if thought := reply.get("reasoning_content"):
            signed = {"text": thought, "signature": signature(self.turns)}
            content.append({"reasoningContent": {"reasoningText": signed}})
        if reply["content"]:
            content.append({"text": reply["content"]})
        content += [{"toolUse": {"toolUseId": id, "name": name, "input": f"@{id}"}} for id, name, _ in made]
        body = {"output": {"message": {"role": "assistant", "content": content}}, "metrics": {"latencyMs": 1}}
        body["usage"] = {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110}
        return with_arguments(body | {"stopReason": self.stop_reason(reply, "content_filtered")}, made)

    def error(self, failure):
        return {"message": failure.message}
