"""What a failed model request means, from the status, headers and words of its answer.

Providers give one status to very different failures, such as 400 to both an expired key and a chat that is too long.
"""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal

from client.keys import redact

Kind = Literal[
    "key", "credit", "region", "model", "argument", "needs_stream", "overflow", "rate_limit", "passing", "rejected"
]

BROKEN_OFF = ("error", "network_error", "abort", "insufficient_system_resource")
"""The finish reasons of a reply that the provider failed to complete."""

_STOPPING = {
    "key": "the key is missing or was turned down",
    "credit": "out of credit or quota",
    "region": "not served in this region",
    "model": "unknown model",
    "argument": "an argument was refused",
}
_LONGEST_MESSAGE = 400
_SHORT_WAIT = 300
"""A daily limit that frees up within this many seconds is an ordinary rate limit."""


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_PREFIXES = re.compile(r"^(litellm\.\w+: |\w+Error: |\w+(Exception|Error) - )+")
_QUOTED_CHAT = re.compile(r"""failed_generation|flagged_input|["']input\\?["']:""")
"""After this an error quotes the conversation, whose words say nothing about the failure."""
_NO_KEY = _any_of(
    r"missing (credentials|[\w ]*api.?key)|(invalid|incorrect|expired).api.?key",
    r"(api.?key|token)[ _](is |has )?(not valid|invalid|expired)|expiredtoken|security token included",
    r"unable to locate credentials|credentials were not found|reauthentication is needed|invalid_grant",
    r"could not resolve authentication method|no api key was provided|missing key inputs|set the \W?\w+_api_key",
    r"cannot combine authorization",  # a key, and a login in the URL as well
)
_NO_CREDIT = _any_of(
    r"insufficient.(quota|balance|credit|funds)|credit balance is too low|credits are depleted|arrearage",
    r"billing.(hard.limit|not.active|disabled)|(enable|requires) billing|exceeded_current_quota",
    r"spend(ing)?.(limit|cap)|api usage limits|key limit exceeded|budget.(has been )?exceeded",
    r"quota.?id\W+\w*perday|\blimit: 0\b",  # Gemini, which suggests a short wait even then
)
_LONG_LIMIT = re.compile(r"per.(day|month)|daily|monthly")
_NO_REGION = _any_of(
    r"location is not supported|unsupported_country|(invalid|unknown|unsupported) (aws )?(region|location)",
    r"not (available|servable|supported) in (your |this |the )?(region|location|country)",
)
_NO_MODEL = _any_of(
    r"model_not_(found|supported)|(invalid|unknown|not a valid|no such|unsupported).model|deploymentnotfound",
    r"model (\S+ )?(does not exist|not exist|not f)|model identifier is invalid|unexpected model name",
    r"decommissioned|on-demand throughput isn|supported api model names|server is pinned to",
)
_ARGUMENT = (
    r"\b(max_?(completion_?|output_?|new_?)?tokens|temperature|top_?[pk]|reasoning.effort|budget_tokens"
    r"|(frequency|presence)_penalty|seed|tool_choice|parallel_tool_calls|stream_options)\b"
)
_BAD_ARGUMENT = _any_of(
    rf"{_ARGUMENT}.{{0,80}}(support|deprecated|too large|must|should be|may only|cannot|range|maximum|not permitted)",
    rf"(invalid|range of).{{0,30}}{_ARGUMENT}|(unsupported|unknown|unrecognized).(param|value|request argument)",
    r"maximum tokens you requested|not support (tools|parameters)|n.t support tool use|enable-auto-tool-choice",
    r"unexpected fields in the request",
)
_NEEDS_STREAM = _any_of(
    r"\bstream\w*\W+(must be|is required|(mode )?only)|only support\w* stream|(must|please) (set|use|enable) \W?stream",
    r"non.?stream\w* .{0,30}not (\w+ )?(supported|allowed)|only stream\w* |requires? \W?stream",
    r"data: ?\{.{0,200}chat\.completion\.chunk",  # the server streamed without being asked to
)
_OVERFLOW = _any_of(
    r"context.?(length|window|size|limit)|(prompt|input) is too long|request_too_large|maximum model length",
    r"input token count.{0,30}exceeds|max_tokens must be at least 1, got -|tokens \+ .max_new_tokens",
    r"prompt has \d+ tokens, but the model takes at most",
)
_WINDOW = re.compile(r"(?:maximum context length (?:is|of) |max_model_len\D{0,20}|context limit: [\d +]+> )(\d{1,9})")
_RESERVED = re.compile(
    r"(?:too large: |max_tokens=|\d \+ )(\d{1,9})|(\d{1,9}) (?:in the (?:completion|output)|output tokens)"
)
_FLAGGED = re.compile(r"moderation|flagged")
_RETRY_DELAY = re.compile(r"retrydelay\W+(\d+(?:\.\d+)?)s")


@dataclass(frozen=True)
class ModelFailure:
    kind: Kind
    message: str
    """On one line, and without keys."""
    retry_after: float | None = None

    @classmethod
    def of_answer(cls, status: int, headers: Mapping[str, str], body: str, code: str = "") -> "ModelFailure":
        """`code` is the provider's name for the error, if a client has taken it out of the body."""
        text = " ".join(redact(body).split())
        words = f"{code} {_QUOTED_CHAT.split(text)[0]}".lower()
        retry_after = _retry_after({name.lower(): value for name, value in headers.items()}, words)
        return cls(_kind(status, words, retry_after), text[:_LONGEST_MESSAGE], retry_after)

    @classmethod
    def of(cls, error: BaseException) -> "ModelFailure":
        """Read the answer out of an exception from litellm or from a provider's SDK."""
        response = getattr(error, "response", None)
        headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", None) or {}
        body = _PREFIXES.sub("", str(error).partition("\nTraceback")[0])
        code = f"{type(error).__name__} {_provider_codes(error)}"
        return cls.of_answer(getattr(error, "status_code", None) or 400, headers, body, code)

    @property
    def stops_run(self) -> bool:
        """Whether every other episode would fail in the same way."""
        return self.kind in _STOPPING

    def __str__(self) -> str:
        cause = {**_STOPPING, "rate_limit": "rate limited"}.get(self.kind)
        return ": ".join(filter(None, [cause, self.message]))


class RequestFailed(Exception):
    def __init__(self, failure: ModelFailure) -> None:
        self.failure = failure


def _kind(status: int, words: str, retry_after: float | None) -> Kind:
    refused = 400 <= status < 500 and status not in (408, 409, 425)
    if status == 402 or _NO_CREDIT.search(words):
        return "credit"
    if status == 429:
        frees_up_soon = retry_after is not None and retry_after <= _SHORT_WAIT
        return "credit" if _LONG_LIMIT.search(words) and not frees_up_soon else "rate_limit"
    if _NO_REGION.search(words):
        return "region"
    if status == 401 or (status == 403 and not _FLAGGED.search(words)) or _NO_KEY.search(words):
        return "key"
    if _NEEDS_STREAM.search(words):
        return "needs_stream"
    if status == 413:  # Groq also says this of a request that is larger than the account's allowance for a minute
        return "rejected" if "per minute" in words else "overflow"
    if _reserves_most_of_window(words):
        return "argument"
    if _OVERFLOW.search(words) and "maximum value for" not in words:  # Groq's limit on max_tokens mentions the window
        return "overflow"
    if status == 404 or (refused and _NO_MODEL.search(words)):
        return "model"
    if refused:
        return "argument" if _BAD_ARGUMENT.search(words) else "rejected"
    return "passing"


def _reserves_most_of_window(words: str) -> bool:
    """Servers add `max_tokens` to the chat's length. If it takes over half of the window, the chat is not to blame."""
    window, reserved = _WINDOW.search(words), _RESERVED.search(words)
    return bool(window and reserved and 2 * int(reserved[1] or reserved[2]) > int(window[1]))


def _provider_codes(error: BaseException | None) -> str:
    """litellm replaces a code such as `insufficient_quota`, which is then only on the error that it was handling."""
    return f"{getattr(error, 'code', '')} {_provider_codes(error.__context__)}" if error else ""


def _retry_after(headers: Mapping[str, str], words: str) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    delay = _RETRY_DELAY.search(words)
    return float(delay[1]) if delay else None
