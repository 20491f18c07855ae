"""Models for the tools that need one, through litellm, which reads the providers' keys from the environment."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from client.keys import redact
from client.models.model import Model
from client.models.through_litellm.setup import load_litellm
from servers.core.episode import Usage
from servers.core.message import without_reasoning
from servers.core.metering import report_usage

_REQUEST = {"timeout": 60, "max_retries": 3, "drop_params": True}


class ToolModels:
    """Calls block, since the tools that make them run in worker threads."""

    def embed(self, model: str, texts: Sequence[str], **arguments: Any) -> list[list[float]]:
        with _as_outage(model):
            response = load_litellm().embedding(model=model, input=list(texts), **_REQUEST | arguments)
            report_usage(model, _usage(model, response))
            items = sorted(response.data, key=lambda item: item["index"])
            return [[float(x) for x in item["embedding"]] for item in items]

    def complete(self, model: str, prompt: str, **arguments: Any) -> str:
        with _as_outage(model):
            chat = [{"role": "user", "content": prompt}]
            response = load_litellm().completion(model=model, messages=chat, **_REQUEST | arguments)
            report_usage(model, _usage(model, response))
            return without_reasoning(response.choices[0].message.content or "")


def _usage(model: str, response: Any) -> Usage:
    """The cost is unknown if the model has no listed price, or its server counts no tokens."""
    tokens = getattr(response, "usage", None)
    if not (tokens and tokens.prompt_tokens):
        return Usage(requests=1, cost=None)
    read, written = tokens.prompt_tokens, tokens.completion_tokens or 0
    return Usage(requests=1, input_tokens=read, output_tokens=written, cost=Model(model).price(read, written))


@contextmanager
def _as_outage(model: str) -> Iterator[None]:
    """Providers fail with all kinds of exception, some of which a World would blame on the agent's arguments."""
    try:
        yield
    except Exception as error:
        raise ConnectionError(f"model {model}: {' '.join(redact(str(error)).split())[:400]}") from None
