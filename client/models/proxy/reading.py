"""Token counts and failures, read from a copy of an answer in the format of OpenAI, Anthropic or Gemini."""

import json
import re
import zlib
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from client.models.failures import BROKEN_OFF, ModelFailure
from client.models.prices import Tokens

ENCODINGS = ("gzip", "deflate", "identity")
"""Those that can be read."""
MAX_HELD_BYTES = 64 << 20
"""A whole answer, or one line of a stream, that is longer than this is passed on but not read."""
_MOST_LINES_OF_AN_EVENT = 10_000
_WORTH_PARSING = re.compile(
    rb'"usage(?:Metadata)?":\s*\{|"error"|"finish_?[rR]eason":\s*"|"blockReason"|"message_stop"|'
    rb'"response\.(?:completed|incomplete|failed|done)"'
)
"""Most events of a stream hold only a few words of the reply, and parsing them would cost more than passing them on."""
_LAST_EVENTS = ("message_stop", "response.completed", "response.incomplete", "response.failed", "response.done")


class Reading:
    """One answer, as far as it has come. Nothing that it is fed makes it raise."""

    def __init__(self, status: int, headers: Mapping[str, str]) -> None:
        """The names of the headers are in lower case, unless the mapping ignores case."""
        self.status, self._headers = status, headers
        self.model = ""
        self.whole = False
        """Whether the answer has said all that it had to. Token counts may still follow."""
        self.failure = ModelFailure.of_answer(status, headers, f"HTTP {status}") if status >= 400 else None
        self._streamed = status < 400 and "text/event-stream" in headers.get("content-type", "")
        encoding = headers.get("content-encoding", "identity").lower()
        self._inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if encoding in ("gzip", "deflate") else None
        self._readable = encoding in ENCODINGS
        self._held, self._ended = bytearray(), False
        self._event: deque[bytearray] = deque(maxlen=_MOST_LINES_OF_AN_EVENT)
        self._counts: dict[str, Any] = {}

    def feed(self, piece: bytes, last: bool = False) -> None:
        if self._readable and piece:
            self._take(piece)
        if last and not self._ended:
            self._ended = True
            self._end()

    def _take(self, piece: bytes) -> None:
        try:
            piece = self._inflater.decompress(piece, MAX_HELD_BYTES + 1) if self._inflater else piece
        except zlib.error:
            self._readable = False
        self._held += piece
        if len(self._held) > MAX_HELD_BYTES:
            self._readable, self._held = False, bytearray()
        elif self._streamed and b"\n" in piece:
            lines, _, self._held = self._held.rpartition(b"\n")
            self._read_lines(lines + b"\n")

    def _end(self) -> None:
        held, self._held = self._held, bytearray()
        if self.status >= 400:
            said = held[:20_000].decode(errors="replace") if self._readable else ""
            self.failure = ModelFailure.of_answer(self.status, self._headers, f"HTTP {self.status} {said}")
        elif self._streamed or held.startswith((b"data:", b"event:")):
            self._read_lines(held + b"\n\n")
        else:
            self.read_json(held)
        if self._streamed and self._readable and not (self.whole or self.failure):
            self.failure = ModelFailure("passing", "the stream ended before the reply did")
        self.whole = True

    def read_json(self, text: str | bytes | bytearray) -> None:
        """Read one event, or a whole answer. Gemini's other kind of stream is a list of events."""
        with suppress(ValueError, RecursionError):
            found = json.loads(text)
            for event in found if isinstance(found, list) else [found]:
                self.read_event(_object(event))

    @property
    def stated_cost(self) -> float | None:
        """Gateways such as OpenRouter say what they charge."""
        cost = self._counts.get("cost")
        return cost if isinstance(cost, int | float) and 0 <= cost < 1e9 else None

    @property
    def tokens(self) -> Tokens | None:
        """None if the answer has no counts. Only Anthropic leaves cached tokens out of its count of the input."""
        counts = self._counts
        details = _object(counts.get("prompt_tokens_details") or counts.get("input_tokens_details"))
        read, written = _count(counts, "cache_read_input_tokens"), _count(counts, "cache_creation_input_tokens")
        prompt = (
            _count(counts, "prompt_tokens")
            or _count(counts, "promptTokenCount", "toolUsePromptTokenCount")
            or _count(counts, "input_tokens") + read + written
        )
        output = _count(counts, "completion_tokens") or _count(
            counts, "output_tokens", "candidatesTokenCount", "thoughtsTokenCount"
        )
        read = read or _count(details, "cached_tokens") or _count(counts, "cachedContentTokenCount")
        written = written or _count(details, "cache_write_tokens")
        for_an_hour = _count(_object(counts.get("cache_creation")), "ephemeral_1h_input_tokens")
        tier = str(counts.get("service_tier", ""))
        return Tokens(prompt, output, read, written, for_an_hour, tier) if prompt or output else None

    def _read_lines(self, lines: bytearray) -> None:
        """Most events are one line, which is read at once. One of several lines is read at the blank line after it."""
        for line in lines.splitlines():
            if line.startswith(b"data:"):
                self._event.append(line[5:])
                self._read_data(line[5:])
            elif not line:
                if len(self._event) > 1:
                    self._read_data(bytearray(b"\n").join(self._event))
                self._event.clear()

    def _read_data(self, data: bytearray) -> None:
        if _WORTH_PARSING.search(data):
            self.read_json(data)
        elif data.strip() == b"[DONE]":
            self.whole = True

    def read_event(self, event: Mapping[str, Any]) -> None:
        """The counts in a stream are running totals, so a later one replaces an earlier one."""
        answer = _object(event.get("response")) or _object(event.get("message")) or event
        counts = {"service_tier": answer.get("service_tier")}
        counts |= _object(answer.get("usage") or answer.get("usageMetadata"))
        self._counts |= {name: count for name, count in counts.items() if count or name == "cost"}
        if isinstance(model := answer.get("model") or answer.get("modelVersion"), str):
            self.model = model
        choices = event.get("choices") or event.get("candidates")
        choice = _object(choices[0] if isinstance(choices, list) and choices else None)
        reason = choice.get("finish_reason") or choice.get("finishReason")
        if reason or event.get("type") in _LAST_EVENTS or _object(event.get("promptFeedback")).get("blockReason"):
            self.whole = True
        if error := answer.get("error") or (event.get("type") == "error" and event):
            self.failure = ModelFailure.of_answer(_status_of(_object(error)), {}, json.dumps(error))
            self.whole = True
        elif reason in BROKEN_OFF:
            self.failure = ModelFailure("passing", f"the provider broke off its reply (finish_reason: {reason})")


def model_asked_for(body: str | bytes, path: str = "") -> Iterator[str]:
    """The model that a request names, if it names one. Gemini has it in the path."""
    yield from re.findall(r"/models/([^/:]+):", path)
    with suppress(ValueError, RecursionError):
        if isinstance(model := _object(json.loads(body)).get("model"), str):
            yield model


def _status_of(error: Mapping[str, Any]) -> int:
    """A stream has sent its status before it fails."""
    if isinstance(code := error.get("code"), int) and 400 <= code < 600:
        return code
    return 400 if re.search("invalid|content_(filter|policy)", f"{code} {error.get('type')}") else 500


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(counts: Mapping[str, Any], *names: str) -> int:
    return sum(count for name in names if isinstance(count := counts.get(name), int) and 0 < count < 1 << 40)
