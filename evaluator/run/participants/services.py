"""A deployed service as the agent, made from its URL and the run's options."""

import os
import re
from string import Template
from urllib.parse import urlsplit

from client.keys import is_secret, remember, without_keys
from client.models.arguments import ADDRESSES
from client.models.limits import Limits
from client.models.prices import Prices
from client.participant import Participant
from evaluator.options import RunOptions
from servers.core.errors import InputError
from servers.core.io.printing import show

_PRICE = re.compile("cost_per_token|token_cost")
_HEADER = re.compile(r"([\w!#%&'*+.^`|~-]+) *: *(.+)", re.ASCII)
_SECONDS_TO_START = 20


def is_service(spec: str | None) -> bool:
    return (spec or "").startswith(("http://", "https://"))


def service(url: str, options: RunOptions, limits: Limits) -> Participant:
    from client.agents.service.agent import ServiceAgent  # which loads aiohttp
    from client.agents.service.formats import ServiceFormat

    headers = _headers(options)
    _check_url(url, headers)
    fields = {name: value for name, value in options.agent_llm_args.items() if not _PRICE.search(name)}
    if misplaced := [name for name in fields if name in ADDRESSES or is_secret(name)]:
        raise InputError(
            f"--agent-llm-args is sent to a service in the body of each request, so it cannot hold {misplaced[0]}; "
            "the address is --agent, and a key goes in --agent-header"
        )
    fields = {"model": options.agent_llm or "default", **fields}
    form = ServiceFormat(url, options.agent_request, options.agent_reply, fields)
    if not (options.mcp_at or "mcp_url" in form.placeholders):
        raise InputError(
            "the service has no way to reach the tools: add --mcp-at PORT, and point it at http://127.0.0.1:PORT/mcp"
        )
    prices, seconds_to_start = Prices(options.agent_llm_args), options.agent_wait or _SECONDS_TO_START
    return ServiceAgent(url, form, headers, limits, prices, options.agent_llm, seconds_to_start, show)


def _check_url(url: str, headers: dict[str, str]) -> None:
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or not parts.hostname.encode("idna") or re.search(r"\s", url):
            raise ValueError
    except ValueError:
        raise InputError(f"--agent {without_keys(url)} is not a URL") from None
    if parts.username is not None and "authorization" in map(str.lower, headers):
        raise InputError("the agent's URL holds a login, and --agent-header gives another; leave out one of them")


def _headers(options: RunOptions) -> dict[str, str]:
    """No message quotes a header, since the shell may have put a key in it."""
    headers = {}
    for setting in options.agent_header:
        if not (found := _HEADER.fullmatch(setting.strip())):
            raise InputError("write --agent-header in single quotes, like 'Authorization: Bearer $VARIABLE'")
        name, template = found[1], Template(found[2])
        values = {variable: os.environ.get(variable, "").strip() for variable in template.get_identifiers()}
        if unset := [variable for variable, value in values.items() if not value]:
            raise InputError(
                f"--agent-header names {unset[0] if unset[0].isupper() else 'a variable'}, which is not set"
            )
        headers[name] = template.safe_substitute(values)
        if not headers[name].isprintable():
            raise InputError(f"the header {name} holds a line break or another control character")
        for value in values.values() or found[2].split()[-1:]:
            remember(value, surely=is_secret(name) or any(map(is_secret, values)))
    return headers
