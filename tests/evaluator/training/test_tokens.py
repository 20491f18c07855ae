"""Log-probabilities and token ids are kept with the agent's replies, and go back to no model."""

import json

import pytest

from evaluator import Environment, InputError, TauBench
from tests.support.cli import evaluator
from tests.support.model_server import MODEL, chat_body, model_server, says, small_talk
from tests.support.runs import played_by, run, saved_episodes

ENTRIES = [{"token": text, "logprob": -0.25, "bytes": list(text.encode()), "top_logprobs": []} for text in "AB"]
TOKENS = {"logprobs": {"content": ENTRIES}, "prompt_token_ids": [90001, 90002], "token_ids": [90003, 90004]}


def completion(reply):
    """In vLLM's layout."""
    body = chat_body({"model": "m"}, reply) | {"prompt_token_ids": TOKENS["prompt_token_ids"]}
    body["choices"][0] |= {"logprobs": TOKENS["logprobs"], "token_ids": TOKENS["token_ids"]}
    return body


def streamed(reply):
    body = completion(reply)
    calls = [call | {"index": n} for n, call in enumerate(reply.get("tool_calls", []))]
    text = reply["content"]
    deltas = [{"content": text[:1]}, {"content": text[1:]}] if text else [{"content": ""}, {"tool_calls": calls}]
    choices = [{"delta": {"role": "assistant", "content": ""}}]
    for delta, entry, token in zip(deltas, ENTRIES, TOKENS["token_ids"], strict=True):
        choices.append({"delta": delta, "logprobs": {"content": [entry]}, "token_ids": [token]})
    choices[-1]["finish_reason"] = body["choices"][0]["finish_reason"]
    chunks = [{"id": "c", "object": "chat.completion.chunk", "choices": [{"index": 0, **each}]} for each in choices]
    chunks[0]["prompt_token_ids"] = body["prompt_token_ids"]
    return "".join(f"data: {text}\n\n" for text in [*map(json.dumps, chunks), "[DONE]"])


def with_tokens(request):
    reply = small_talk(request)
    return (streamed(reply) if request.get("stream") else json.dumps(completion(reply))).encode()


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("model", "use_litellm"),
    [
        (MODEL, False),
        pytest.param(MODEL, True, marks=pytest.mark.slow),
        pytest.param("hosted_vllm/m", True, marks=pytest.mark.slow),
    ],
)
def test_a_models_tokens_are_saved_and_exported_but_not_sent_back(model, use_litellm, stream):
    with model_server(with_tokens) as server:
        asked = {"logprobs": True, "return_token_ids": True, "stream": stream, "use_litellm": use_litellm}
        assert run("--num-tasks=1", *played_by(server, model, **asked)).status == 0
    messages = saved_episodes()[0]["messages"]
    assert [(each["role"], each["tokens"]) for each in messages if "tokens" in each] == [("assistant", TOKENS)] * 2
    line = evaluator("export", "run", "--format=chat", "--split=all").json
    assert line["tokens"] == [{"message": n, **TOKENS} for n in (3, 5)]
    for sent in (str(server.requests), str(line["messages"])):
        assert "9000" not in sent and "-0.25" not in sent


@pytest.mark.anyio
@pytest.mark.parametrize("form", ["completion", "choice", "message"])
async def test_the_tokens_of_a_reply_given_to_step_are_kept(form):
    whole = completion(says("Hello."))
    choice = whole["choices"][0] | TOKENS | {"index": 3}
    rollout = await Environment(TauBench("mock"), max_steps=2, out="run").reset("1")
    await rollout.step({"completion": whole, "choice": choice, "message": says("Hello.", **TOKENS)}[form])
    assert rollout.messages[3] == says("Hello.")
    assert evaluator("export", "run", "--format=chat").json["tokens"] == [{"message": 3, **TOKENS}]


@pytest.mark.anyio
async def test_a_step_takes_an_sdks_completion_and_refuses_one_with_several_choices():
    from openai.types.chat import ChatCompletion

    rollout = await Environment(TauBench("mock"), max_steps=2).reset("1")
    whole = completion(says("Hello."))
    with pytest.raises(InputError, match="at most 1"):
        await rollout.step(whole | {"choices": whole["choices"] * 2})
    await rollout.step(ChatCompletion.model_validate(whole))
    assert rollout.episode.messages[2].tokens.model_dump() == TOKENS
