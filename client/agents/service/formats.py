"""What a service is sent for one turn, and where its reply stands in its answer."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from jsonpointer import JsonPointer, JsonPointerException

from client.keys import redact
from client.models.direct.openai_answers import chat_reply, raise_if_error, responses_reply
from client.models.direct.plain_http import Answer, HttpFailed
from client.models.failures import ModelFailure
from servers.core.errors import InputError, unknown

PLACEHOLDERS = ("session", "message", "messages", "policy", "mcp_url")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_TEXT_OR_BARE_PLACEHOLDER = re.compile(r'"(?:[^"\\]|\\.)*"|(\{\w+\})')
_APIS = {"/chat/completions": ("messages", chat_reply), "/responses": ("input", responses_reply)}


class ServiceFormat:
    """One of OpenAI's two, as the end of the URL says, unless a template and a pointer take their place."""

    def __init__(self, url: str, template: str | None, pointer: str | None, fields: Mapping[str, Any]) -> None:
        """`fields` are added to each request in OpenAI's formats."""
        path = urlsplit(url).path.rstrip("/")
        self._api = next((api for ending, api in _APIS.items() if path.endswith(ending)), None)
        if not self._api and (template is None or pointer is None):
            raise InputError(
                "the agent's URL ends in neither /chat/completions nor /responses; give the whole URL, or describe "
                "the service with --agent-request and --agent-reply"
            )
        self._fields = dict(fields)
        self.placeholders: set[str] = set()
        self._template = None if template is None else self._parsed(template)
        try:
            self._pointer = None if pointer is None else JsonPointer(pointer)
        except JsonPointerException:
            raise InputError("write --agent-reply as a JSON Pointer, such as /answer/text") from None

    @property
    def sends_history(self) -> bool:
        """If it does not, the service must be keeping the conversation itself."""
        return self._template is None or "messages" in self.placeholders

    def request(self, values: Mapping[str, Any]) -> Any:
        """`values` has an entry for each placeholder."""
        if self._template is not None or not self._api:
            return _filled(self._template, values)
        counted = self._fields.get("stream") and self._api[0] == "messages"
        usage = {"stream_options": {"include_usage": True}} if counted else {}
        return {**usage, **self._fields, self._api[0]: values["messages"]}

    def reply(self, answer: Answer) -> dict[str, Any]:
        """Of a stream, the texts that the pointer finds in the events are joined."""
        if self._pointer is None:
            assert self._api
            return self._api[1](answer)
        texts = [text for event in answer.events if isinstance(text := self._found_in(event), str)]
        if answer.streamed or not any(texts):
            raise_if_error(answer)
        if not texts:
            start = redact(json.dumps(answer.events[-1:]))[1:-1][:200]
            problem = f"--agent-reply {self._pointer.path} finds no text in its answer: {start}"
            raise HttpFailed(ModelFailure("rejected", problem), 200)
        return {"content": "".join(texts)}

    def _found_in(self, event: Any) -> Any:
        assert self._pointer is not None
        return self._pointer.resolve(event, None)

    def _parsed(self, template: str) -> Any:
        """A placeholder may stand without quotes, as in `{"history": {messages}}`."""
        quoted = _TEXT_OR_BARE_PLACEHOLDER.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], template)
        try:
            parsed = json.loads(quoted)
            _filled(parsed, dict.fromkeys(PLACEHOLDERS, ""))
        except (ValueError, RecursionError) as error:
            raise InputError(f"--agent-request is not JSON: {error}") from None
        except KeyError as error:
            raise unknown("placeholder in --agent-request", error.args[0], PLACEHOLDERS) from None
        self.placeholders = set(_PLACEHOLDER.findall(quoted))
        if not self.placeholders & {"message", "messages"}:
            raise InputError("--agent-request needs {message} or {messages}, or the service would not hear the user")
        return parsed


def _filled(template: Any, values: Mapping[str, Any]) -> Any:
    """The template has been parsed already, so nothing that the user says can change its structure."""
    if isinstance(template, dict):
        return {name: _filled(item, values) for name, item in template.items()}
    if isinstance(template, list):
        return [_filled(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if whole := _PLACEHOLDER.fullmatch(template):
        return values[whole[1]]
    return _PLACEHOLDER.sub(lambda found: _as_text(values[found[1]]), template)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
