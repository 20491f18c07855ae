"""Finding out, without a request, whether litellm would leave an argument out of what it sends."""

from collections.abc import Mapping
from typing import Any

from client.models.failures import ModelFailure
from client.models.through_litellm.setup import load_litellm, unlogged

_CHAT_ONLY = ("seed", "stop", "top_k", "frequency_penalty", "presence_penalty", "logit_bias")
"""OpenAI's Responses API has none of these."""


async def why_not_sent(name: str, route: tuple[str, str], arguments: Mapping[str, Any]) -> str | None:
    """`route` is the model's name at its provider, and litellm's name for the provider."""
    litellm = load_litellm()
    rehearsal = {**arguments, "drop_params": False, "num_retries": 0, "stream": False, "mock_response": "OK"}
    try:
        with unlogged():
            await litellm.acompletion(name, [{"role": "user", "content": "Hello."}], **rehearsal)
        lost = _lost_in_translation(*route, arguments)
    except litellm.UnsupportedParamsError as error:
        return ModelFailure.of(error).message.partition(" To drop")[0]
    except Exception:  # the first real request reports any other problem
        return None
    return f"{name} does not take {', '.join(lost)}." if lost else None


def _lost_in_translation(model: str, provider: str, arguments: Mapping[str, Any]) -> list[str]:
    """The arguments that litellm accepts, and then has no place for in the provider's own format."""
    litellm = load_litellm()
    asked = {name: arguments[name] for name in _CHAT_ONLY if arguments.get(name)}
    about = {name: arguments.get(name) for name in ("tools", "base_model")}

    def translated(**chosen: Any) -> Any:
        allowed = arguments.get("allowed_openai_params")
        return litellm.utils.get_optional_params(
            model, custom_llm_provider=provider, drop_params=True, allowed_openai_params=allowed, **about, **chosen
        )

    route, _ = litellm.main.responses_api_bridge_check(
        model, provider, reasoning_effort=arguments.get("reasoning_effort"), api_base=arguments.get("api_base"), **about
    )
    if route.get("mode") == "responses":
        if provider == "openai" and (effort := arguments.get("reasoning_effort")):
            mapping = litellm.OpenAIResponsesAPIConfig().map_openai_params  # it raises if the model does not reason
            mapping({"reasoning": {"effort": effort}}, model.removeprefix("responses/"), drop_params=False)
        return list(asked)
    if about["tools"] and arguments.get("tool_choice") not in (None, "auto"):
        asked["tool_choice"] = arguments["tool_choice"]
    if about["tools"] and arguments.get("parallel_tool_calls") is False:
        asked["parallel_tool_calls"] = False
        can_be_told = litellm.llms.bedrock.common_utils.bedrock_converse_supports_parallel_tool_use_config
        if "_parallel_tool_use_config" in translated(parallel_tool_calls=False) and not can_be_told(model):
            return ["parallel_tool_calls"]
    return [name for name, value in asked.items() if translated(**{name: value}) == translated()]
