"""The errors of real providers, as status and words, and what each means."""

from contextlib import nullcontext

import pytest

from client.models.failures import ModelFailure
from client.models.through_litellm.setup import unlogged

WINDOW = "This model's maximum context length is 8192 tokens"
ANSWERS = {
    "credit": [
        (400, "Billing hard limit has been reached"),
        (400, "You have reached your specified API usage limits."),
        (403, "Key limit exceeded"),
        (429, "Your project has exceeded its monthly spending cap."),
        (429, '{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier", "retryDelay": "31s"}'),
        (429, "Too many tokens per day, please wait before trying again."),
    ],
    "rate_limit": [
        (429, 'You exceeded your current quota, check your plan and billing details. "quotaId": "RequestsPerMinute"'),
        (429, "Rate limit reached on tokens per min (TPM): Limit 30000. Add a payment method at /account/billing."),
    ],
    "key": [
        (400, "API key expired. Please renew the API key."),
        (400, "The security token included in the request is expired"),
        (500, "Unable to locate credentials"),
    ],
    "region": [(400, "User location is not supported for the API use."), (403, "unsupported_country_region_territory")],
    "model": [
        (400, "The provided model identifier is invalid."),
        (400, "Invocation of model ID m with on-demand throughput isn\N{RIGHT SINGLE QUOTATION MARK}t supported."),
        (400, "The model `m` has been decommissioned"),
        (400, "Server is pinned to 'm'; requested 'n'."),
    ],
    "argument": [
        (400, "Unsupported parameter: 'max_tokens' is not supported with this model."),
        (400, "max_tokens is too large: 100000. This model supports at most 32768 completion tokens"),
        (400, "max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens"),
        (400, "The maximum tokens you requested exceeds the model limit of 8192."),
        (400, "`max_tokens` must be at most `8192`, the maximum value for it is less than the `context_window`"),
        (400, f"{WINDOW}. However, you requested 8900 tokens (900 in the messages, 8000 in the completion)."),
        (400, f"'max_tokens' or 'max_completion_tokens' is too large: 9000. {WINDOW} and your request has 900"),
        (400, "max_tokens=9000 cannot be greater than max_model_len=8192."),
        (400, "`temperature` is deprecated for this model."),
        (400, "invalid temperature: only 1 is allowed for this model"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        (422, "Unexpected fields in the request: {'top_k'}"),
    ],
    "overflow": [
        (400, "The decoder prompt (length 9000) is longer than the maximum model length of 8192."),
        (400, f"{WINDOW}. However, you requested 8900 tokens (7900 in the messages, 1000 in the completion)."),
        (400, f"'max_tokens' or 'max_completion_tokens' is too large: 1000. {WINDOW} and your request has 7900"),
        (400, "max_tokens must be at least 1, got -53."),
        (400, "input length and `max_tokens` exceed context limit: 190000 + 20000 > 200000"),
        (400, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."),
        (400, "Input is too long for requested model."),
        (400, "The prompt has 310 tokens, but the model takes at most 256, prompt and answer (`--max-model-len`)."),
    ],
    "needs_stream": [(400, "Stream must be set to true"), (400, "This model only support stream mode")],
    "rejected": [
        (413, "Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 9000"),
        (400, "Could not finish the message because max_tokens or model output limit was reached."),
        (400, '{"code": "tool_use_failed", "failed_generation": "Your spending limit is reached."}'),
        (422, "[{'msg': 'Field required', 'input': {'content': 'Insufficient funds', 'temperature': 'must'}}]"),
    ],
    "passing": [(529, "Overloaded"), (408, "Timed out")],
}


@pytest.mark.parametrize(("kind", "status", "body"), [(kind, *each) for kind in ANSWERS for each in ANSWERS[kind]])
def test_an_answer_is_known_by_its_status_and_words(kind, status, body):
    assert ModelFailure.of_answer(status, {}, body).kind == kind


def test_a_daily_limit_stops_the_run_unless_it_frees_up_soon():
    said = "Rate limit reached on tokens per day (TPD)"
    assert not ModelFailure.of_answer(429, {"Retry-After": "20"}, said).stops_run
    assert ModelFailure.of_answer(429, {"Retry-After": "2000"}, said).stops_run


@pytest.mark.slow
def test_litellm_still_has_the_private_switch_that_turns_its_logging_off():
    assert not isinstance(unlogged(), nullcontext)
