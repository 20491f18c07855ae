"""The log-probabilities and token ids in a server's answer, which a trainer needs as the model made them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from client.chat_format import TOKENS
from client.keys import HIDDEN, hide_remembered_in


def tokens_in(pieces: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """`pieces` is one answer in the chat format, or the chunks of a streamed one. Only the first choice is read."""
    found: dict[str, Any] = {}
    for holder in _holders(pieces):
        if isinstance(ids := holder.get("prompt_token_ids"), list) and ids:
            found["prompt_token_ids"] = ids
        if isinstance(ids := holder.get("token_ids"), list) and ids:
            found.setdefault("token_ids", []).extend(ids)
        for part, entries in logprobs.items() if isinstance(logprobs := holder.get("logprobs"), Mapping) else ():
            if isinstance(entries, list) and entries:
                found.setdefault("logprobs", {}).setdefault(part, []).extend(hide_remembered_in(entries))
    return found


def with_tokens(message: dict[str, Any], pieces: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """A reply in which a key was hidden keeps no tokens, since they would spell the key."""
    tokens = tokens_in(pieces)
    return message | {TOKENS: tokens} if tokens and HIDDEN not in str(message) else message


def _holders(pieces: Iterable[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
    """vLLM puts the prompt's ids beside the choices and the reply's in each. litellm nests fields that it lacks."""
    for piece in pieces:
        yield piece
        for choice in piece.get("choices") or ():
            if not choice.get("index"):
                given = {name: value for name, value in choice.items() if value is not None}
                yield {**given.get("provider_specific_fields", {}), **given}
