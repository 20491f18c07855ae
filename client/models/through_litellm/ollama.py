"""What Ollama must be told, since by default it cuts a chat down to a few thousand tokens without saying so."""

import json
from collections.abc import Mapping
from typing import Any

from client.models.replies import Chat

PROVIDER = "ollama_chat"
_SMALLEST_CONTEXT = 32768
_ROOM_FOR_REPLY = 8192
_CHARACTERS_PER_TOKEN = 3
"""On the low side, so that the context is on the large side."""


def with_native_tools(name: str) -> str:
    """litellm's `ollama/` pastes the tools into the prompt and forces every reply into JSON."""
    return f"{PROVIDER}/{name.removeprefix('ollama/')}" if name.startswith("ollama/") else name


class Context:
    """The context to ask for. It doubles when needed and never shrinks, since Ollama reloads the model at a change."""

    def __init__(self) -> None:
        self._tokens = _SMALLEST_CONTEXT

    def added_to(self, arguments: Mapping[str, Any], chat: Chat) -> dict[str, Any]:
        """The user's own `num_ctx` wins. A chat that still does not fit is to be refused, not cut."""
        needed = len(json.dumps([chat, arguments.get("tools")])) // _CHARACTERS_PER_TOKEN + _ROOM_FOR_REPLY
        while self._tokens < needed:
            self._tokens *= 2
        body = {"truncate": False, "shift": False, **(arguments.get("extra_body") or {})}
        return {"num_ctx": self._tokens, **arguments, "extra_body": body}
