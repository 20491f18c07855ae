"""Models for the tools that need one, through litellm, which reads the providers' keys from the environment."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from client.models import load_litellm, redact

_REQUEST = {"timeout": 60, "max_retries": 3, "drop_params": True}


class ToolModels:
    """Calls block, since the tools that make them run in worker threads."""

    def embed(self, model: str, texts: Sequence[str], **arguments: Any) -> list[list[float]]:
        with _as_outage(model):
            response = load_litellm().embedding(model=model, input=list(texts), **_REQUEST | arguments)
            items = sorted(response.data, key=lambda item: item["index"])
            return [[float(x) for x in item["embedding"]] for item in items]

    def complete(self, model: str, prompt: str, **arguments: Any) -> str:
        with _as_outage(model):
            chat = [{"role": "user", "content": prompt}]
            response = load_litellm().completion(model=model, messages=chat, **_REQUEST | arguments)
            return response.choices[0].message.content or ""


@contextmanager
def _as_outage(model: str) -> Iterator[None]:
    """Providers fail with all kinds of exception, some of which a World would blame on the agent's arguments."""
    try:
        yield
    except Exception as error:
        raise ConnectionError(f"model {model}: {' '.join(redact(str(error)).split())[:400]}") from None
