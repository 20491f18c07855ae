"""A loopback mock for each family of providers. Each speaks its provider's format and refuses what that one refuses.

A test scripts them all alike, with `says`, `calls` and `Failure`. A reply may have `reasoning_content`, and a
`finish_reason` in OpenAI's words or in the provider's own. Raw bytes are sent as they are.
"""

import json
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from tests.support.model_server import Failure, calls, model_server, says
from tests.support.providers.anthropic import Anthropic, Bedrock
from tests.support.providers.base import Refused
from tests.support.providers.gemini import Gemini
from tests.support.providers.ollama import Ollama
from tests.support.providers.openai import Azure, Groq, OpenAI, Responses, Vllm

PROVIDERS = {
    kind.__name__.lower(): kind for kind in (OpenAI, Responses, Azure, Anthropic, Bedrock, Gemini, Groq, Vllm, Ollama)
}


@dataclass
class ProviderServer:
    model: str
    """A model of this provider's, by litellm's name."""
    arguments: dict = field(default_factory=dict)
    asked: list = field(default_factory=list)
    """A `Provider` for each request for a reply. Its `request` is the JSON that was sent."""
    refused: list = field(default_factory=list)
    """The message of each rule that a request broke."""

    def flags(self, role="agent", model=None, **arguments):
        """The flags that give this provider a role: agent, user or judge."""
        named = "--judge" if role == "judge" else f"--{role}-llm"
        return [named, model or self.model, f"--{role}-llm-args", json.dumps(self.arguments | arguments)]


def short_episode(asked):
    """Both parties of an episode in the mock domain: a hello, a look-up, an answer and a stop."""
    if asked.is_agents:
        return says("All done.") if asked.has_result else calls(("get_users", {}))
    return says("###STOP###" if "All done." in json.dumps(asked.turns) else "Hello.")


@contextmanager
def provider_server(name, script=short_episode, listing=None):
    """`script` takes a `Provider`, which is one request that has kept the rules."""
    kind = PROVIDERS[name]
    mock = ProviderServer(kind.model)

    def answer(request):
        asked = kind(request)
        if (reply := asked.lookup()) is None:
            mock.asked.append(asked)
            try:
                asked.check()
                reply = script(asked)
            except Refused as refused:
                mock.refused.append(refused.failure.message)
                reply = refused.failure
            if isinstance(reply, dict):
                reply = asked.answer(reply)
        if isinstance(reply, Failure):
            return replace(reply, body=reply.body or asked.error(reply))
        return reply if isinstance(reply, bytes) else json.dumps(reply).encode()

    with model_server(answer, listing) as server:
        mock.arguments = kind.arguments(server.url.removesuffix("/v1"))
        yield mock
