"""Which models are reached directly: those on an OpenAI-compatible server that the user names.

litellm keeps every request that it would do more with than pass on, so the choice never changes what a server is sent.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from client.models.arguments import ADDRESSES, address_of, variable
from client.models.prices import PRICES, listed_provider

_PROVIDERS = ("openai", "hosted_vllm", "lm_studio", "llamafile")
_HOSTED = re.compile(r"(^|\.)(openai|azure)\.com$")
_REWRITTEN_FOR = re.compile(r"^(responses/|ft:)|gpt-([5-9]|daybreak)|(^|/)o\d+(-|$)|chat-latest|claude")
"""For these models litellm chooses the Responses API, renames or drops arguments, or asks for the prompt's caching."""
_LITELLMS_VARIABLES = (
    *("LITELLM_LOG", "USE_LITELLM_PROXY", "SSL_VERIFY", "SSL_CERTIFICATE", "SSL_SECURITY_LEVEL"),
    *("OPENAI_ORGANIZATION", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"),
)
_OPENAIS = """
    temperature top_p seed stop n max_tokens max_completion_tokens frequency_penalty presence_penalty logit_bias
    logprobs top_logprobs tool_choice parallel_tool_calls response_format reasoning_effort stream stream_options
"""
_LOCAL_SERVERS = """
    top_k min_p typical_p repetition_penalty repeat_penalty min_tokens stop_token_ids ignore_eos skip_special_tokens
    chat_template_kwargs return_token_ids return_tokens_as_token_ids prompt_logprobs separate_reasoning cache_prompt
"""
NOT_IN_THE_BODY = frozenset(
    [*ADDRESSES, *PRICES, "api_key", "extra_headers", "extra_body", "timeout", "enable_prompt_caching"]
)
_UNDERSTOOD = NOT_IN_THE_BODY.union(_OPENAIS.split(), _LOCAL_SERVERS.split())


@dataclass(frozen=True)
class NamedServer:
    provider: str
    """By litellm's name."""
    model: str
    url: str
    headers: Mapping[str, str] = field(repr=False)


def named_server(name: str, arguments: Mapping[str, Any]) -> NamedServer | None:
    """None if the model is litellm's to reach."""
    provider, _, model = name.partition("/") if "/" in name else (listed_provider(name) or "", "", name)
    if provider not in _PROVIDERS or not model or any(map(os.environ.get, _LITELLMS_VARIABLES)):
        return None
    address, key = address_of(provider, arguments), arguments.get("api_key") or variable(provider, "API_KEY")
    if not (address and _is_plain(address) and all(map(_is_understood, arguments.items()))):
        return None
    if provider == "openai" and (not key or _REWRITTEN_FOR.search(model)):  # litellm says which key is missing
        return None
    headers = {"authorization": f"Bearer {str(key).strip()}"} if key else {}
    headers |= {header.lower(): str(value) for header, value in (arguments.get("extra_headers") or {}).items()}
    return NamedServer(provider, model, f"{address.rstrip('/')}/chat/completions", headers)


def _is_plain(address: str) -> bool:
    """Whether it is a URL with no login and no query, and is not OpenAI's or Azure's own."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    is_url = parts.scheme in ("http", "https") and bool(parts.hostname)
    return is_url and not ("@" in parts.netloc or parts.query or _HOSTED.search(parts.hostname or ""))


def _is_understood(argument: tuple[str, Any]) -> bool:
    """A Python program may give litellm an object, such as a class for `response_format`."""
    name, value = argument
    kinds = dict if name.startswith("extra_") else str | int | float | list | dict
    return name in _UNDERSTOOD and (value is None or isinstance(value, kinds))
