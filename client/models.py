"""Chat models of any provider, through litellm."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from client.endings import Ended, Outage
from client.keys import redact, without_keys
from servers.core.episode import Usage
from servers.core.errors import InputError

__all__ = ["Chat", "ContextOverflow", "Model", "load_litellm", "redact"]

Chat = Sequence[Mapping[str, Any]]
"""Messages in OpenAI's chat format."""


class ContextOverflow(Ended):
    def __init__(self, problem: str) -> None:
        super().__init__("context_window_exceeded", problem)


@cache
def load_litellm() -> Any:
    """Importing litellm takes seconds, so it waits until a model is used."""
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.suppress_debug_info = True
    return litellm


class Model:
    """A model with its own arguments, such as `api_base` and `temperature`."""

    def __init__(self, name: str, arguments: Mapping[str, Any] | None = None) -> None:
        self.name = name
        self.arguments = {"temperature": 0.0, **(arguments or {})}
        without_keys(self.arguments)

    async def check(self) -> None:
        """Refuse, before the first episode, a model that cannot work."""
        litellm = load_litellm()
        try:
            litellm.get_llm_provider(self.name, self.arguments.get("custom_llm_provider"))
        except litellm.BadRequestError:
            raise InputError(f"unknown model {self.name!r}; name it as PROVIDER/MODEL, like openai/gpt-4.1") from None

    async def complete(self, chat: Chat, usage: Usage, **request: Any) -> dict[str, Any]:
        """The model's next message, in OpenAI's format. What it cost is added to `usage`."""
        litellm = load_litellm()
        arguments = {"drop_params": True, "num_retries": 3, **request, **self.arguments}
        try:
            response = await litellm.acompletion(model=self.name, messages=chat, **arguments)
        except litellm.ContextWindowExceededError as error:
            raise ContextOverflow(self._problem(error)) from None
        except (litellm.AuthenticationError, litellm.PermissionDeniedError, litellm.NotFoundError) as error:
            raise InputError(self._problem(error)) from None
        except Exception as error:
            raise Outage(self._problem(error)) from None
        tokens = response.usage
        cost = response._hidden_params.get("response_cost")
        usage.add(
            Usage(requests=1, input_tokens=tokens.prompt_tokens, output_tokens=tokens.completion_tokens, cost=cost)
        )
        message: dict[str, Any] = response.choices[0].message.model_dump(exclude_none=True)
        return message

    def _problem(self, error: Exception) -> str:
        return f"model {self.name}: {' '.join(redact(str(error)).split())[:400]}"
