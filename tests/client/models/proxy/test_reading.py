"""Counts, prices and failures are read from each API's answers, however those are cut up or compressed."""

import gzip
import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from client.models.prices import Prices, Tokens
from client.models.proxy.reading import Reading
from client.models.through_litellm.setup import load_litellm

CHAT = {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 60}}
RESPONSES = {"input_tokens": 100, "output_tokens": 20, "input_tokens_details": {"cached_tokens": 60}}
ANTHROPIC = {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30, "output_tokens": 20}
GEMINI = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 5, "thoughtsTokenCount": 15}
QUOTING = 'é "usage": {"prompt_tokens": 7} "error" [DONE]\u2028'
ANSWERS = {
    "chat": {"model": "m", "usage": CHAT, "choices": [{"finish_reason": "stop"}]},
    "responses": {"model": "m", "usage": RESPONSES, "error": None},
    "anthropic": {"model": "m", "usage": ANTHROPIC},
    "gemini": {"modelVersion": "m", "usageMetadata": GEMINI},
}
STREAMS = {
    "chat": [
        {"model": "m", "usage": None, "choices": [{"delta": {"content": QUOTING}, "finish_reason": None}]},
        {"model": "m", "usage": None, "choices": [{"delta": {}, "finish_reason": "stop"}]},
        {"model": "m", "usage": CHAT, "choices": []},
    ],
    "responses": [
        {"type": "response.created", "response": {"model": "m", "usage": None, "error": None}},
        {"type": "response.output_text.delta", "delta": QUOTING},
        {"type": "response.completed", "response": ANSWERS["responses"]},
    ],
    "anthropic": [
        {"type": "message_start", "message": {"model": "m", "usage": ANTHROPIC | {"output_tokens": 1}}},
        {"type": "message_delta", "usage": {"output_tokens": 20, "input_tokens": None}},
        {"type": "message_stop"},
    ],
    "gemini": [
        {"candidates": [{}], "usageMetadata": GEMINI | {"candidatesTokenCount": 1}},
        {"candidates": [{"finishReason": "STOP"}], **ANSWERS["gemini"]},
    ],
}
PACKERS = {"identity": bytes, "gzip": gzip.compress, "deflate": zlib.compress}


def stream(events, end="\n"):
    return "".join(f"event: x{end}data: {json.dumps(e, ensure_ascii=False)}{end}{end}" for e in events).encode()


def read(body, streamed=False, encoding="identity", size=1 << 20, status=200):
    kind = "text/event-stream; charset=utf-8" if streamed else "application/json"
    reading = Reading(status, {"content-type": kind, "content-encoding": encoding})
    for start in range(0, len(body), size):
        reading.feed(body[start : start + size])
    reading.feed(b"", last=True)
    return reading


@pytest.mark.parametrize("api", ANSWERS)
@given(st.booleans(), st.sampled_from(list(PACKERS)), st.integers(1, 300), st.sampled_from(["\n", "\r\n"]))
def test_each_apis_counts_are_read(api, streamed, encoding, size, end):
    body = stream(STREAMS[api], end) if streamed else json.dumps(ANSWERS[api], indent=1).encode()
    reading = read(PACKERS[encoding](body), streamed, encoding, size)
    assert reading.tokens == Tokens(100, 20, cache_read=60, cache_written=30 * (api == "anthropic"))
    assert (reading.model, reading.failure) == ("m", None)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_event_may_take_several_lines(end):
    event = {"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": 7, "completion_tokens": 2}}
    body = "".join(f"data: {line}{end}" for line in json.dumps(event, indent=1).splitlines()) + end
    reading = Reading(200, {"content-type": "text/event-stream"})
    for byte in body.encode():
        reading.feed(bytes([byte]))
    reading.feed(b"", last=True)
    assert (reading.failure, reading.tokens) == (None, Tokens(7, 2))


def test_geminis_stream_may_be_a_list():
    assert read(json.dumps(STREAMS["gemini"]).encode()).tokens == Tokens(100, 20, cache_read=60)


@pytest.mark.parametrize("api", STREAMS)
def test_a_stream_that_stops_early_has_failed(api):
    assert read(stream(STREAMS[api][:1]), streamed=True).failure.kind == "passing"


@pytest.mark.parametrize(
    ("event", "kind"),
    [
        ({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}, "passing"),
        ({"type": "response.failed", "response": {"error": {"code": "server_error"}}}, "passing"),
        ({"type": "response.failed", "response": {"error": {"code": "context_length_exceeded"}}}, "overflow"),
        ({"type": "error", "code": "invalid_prompt"}, "rejected"),
        ({"error": {"code": 429}}, "rate_limit"),
        ({"choices": [{"finish_reason": "error"}]}, "passing"),
    ],
)
def test_a_failure_inside_a_stream_is_found(event, kind):
    assert read(stream([event]), streamed=True).failure.kind == kind


KEYS = st.sampled_from(["usage", "response", "error", "choices", "type", "code", "cost", "finish_reason", *CHAT])
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@pytest.mark.slow
@given(JSON, st.binary(max_size=20), st.booleans(), st.sampled_from(["identity", "gzip", "br"]))
def test_no_answer_makes_it_raise_or_count_below_nothing(value, junk, streamed, encoding):
    reading = read(stream([value]) + junk if streamed else json.dumps(value).encode(), streamed, encoding)
    assert reading.tokens is None or reading.tokens.input >= 0
    assert reading.stated_cost is None or reading.stated_cost >= 0


def test_prices_come_from_the_arguments_or_else_from_the_first_listed_name():
    tokens = Tokens(100, 10)
    assert Prices({}).cost(tokens, ["my-model", "openai/gpt-4.1"]) == pytest.approx(100 * 2e-6 + 10 * 8e-6)
    assert Prices({}).cost(tokens, ["my-model"]) is None
    assert Prices({"input_cost_per_token": 1, "output_cost_per_token": 2}).cost(tokens, ["gpt-4.1"]) == 120


@pytest.mark.slow
@pytest.mark.parametrize("model", ["gpt-5.5", "claude-sonnet-4-5", "gemini/gemini-2.5-pro"])
@pytest.mark.parametrize("prompt", [1000, 300_000])
def test_a_request_costs_what_litellm_would_charge(model, prompt):
    written = 300 * ("claude" in model)
    theirs = load_litellm().cost_per_token(
        model, prompt, 50, cache_read_input_tokens=600, cache_creation_input_tokens=written
    )
    assert Prices({}).cost(Tokens(prompt, 50, 600, written), [model]) == pytest.approx(sum(theirs))
