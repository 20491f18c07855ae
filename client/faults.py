"""What a failed model request means. litellm's exception classes differ by provider, so words count as well."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal

from client.keys import redact

Kind = Literal["key", "credit", "model", "overflow", "rate_limit", "passing", "rejected"]

_LONGEST_MESSAGE = 400
_PREFIXES = re.compile(r"^(litellm\.\w+: |\w+Error: |\w+(Exception|Error) - )+")
_NO_KEY = re.compile(
    r"missing (credentials|[\w ]*api.?key)|(invalid|incorrect) api.?key|api.?key (is )?not valid"
    r"|cannot combine authorization"  # a key, and a login in the URL as well
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown|not a valid|no such) model|model \S+ (does not exist|not f)")
_OVERFLOW = re.compile(r"context.(length|window|size)|prompt is too long|request_too_large")
_FLAGGED = re.compile(r"moderation|flagged")


@dataclass(frozen=True)
class Fault:
    kind: Kind
    message: str
    """On one line, and without keys."""
    retry_after: float | None = None

    @classmethod
    def of(cls, error: Exception) -> "Fault":
        text = " ".join(redact(str(error)).partition("\nTraceback")[0].split())
        return cls(_kind(error), _PREFIXES.sub("", text)[:_LONGEST_MESSAGE], _retry_after(error))


def _kind(error: Exception) -> Kind:
    status = getattr(error, "status_code", None) or 400
    words = f"{str(error).partition('Traceback')[0]} {_provider_codes(error)}".lower()
    if status == 402 or _NO_CREDIT.search(words):
        return "credit"
    if status == 429:
        return "rate_limit"
    if status == 401 or (status == 403 and not _FLAGGED.search(words)) or _NO_KEY.search(words):
        return "key"
    if type(error).__name__ == "ContextWindowExceededError" or status == 413 or _OVERFLOW.search(words):
        return "overflow"
    if status == 404 or (status == 400 and _NO_MODEL.search(words)):
        return "model"
    return "rejected" if 400 <= status < 500 and status not in (408, 409, 425) else "passing"


def _provider_codes(error: BaseException | None) -> str:
    """litellm replaces a code such as `insufficient_quota`, which is then only on the error that it was handling."""
    return f"{getattr(error, 'code', '')} {_provider_codes(error.__context__)}" if error else ""


def _retry_after(error: Exception) -> float | None:
    headers = {name.lower(): value for name, value in (getattr(error, "litellm_response_headers", None) or {}).items()}
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
