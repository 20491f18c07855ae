"""Chat-format JSON Lines, to fine-tune on: what the agent was shown and what it answered, with its scores."""

import json
from collections.abc import Iterator
from typing import Any

from evaluator.formats.datasets.examples import Example, Examples


def chat_lines(examples: Examples, only_passes: bool = False) -> Iterator[str]:
    for example in _clean_passes(examples) if only_passes else examples:
        line = example.episode.model_dump(include={"id", "trial", "ending", "forked_from"}) | example.about
        line |= example.verdict.model_dump(include={"reward", "strict", "partial_credit", "conduct"})
        line |= {"messages": example.messages, "tools": example.tools}
        yield json.dumps(line | ({"tokens": tokens} if (tokens := _tokens(example)) else {})) + "\n"


def _tokens(example: Example) -> list[dict[str, Any]]:
    """They stand apart from the messages, so that those can be sent to a model as they are."""
    return [{"message": n, **each.tokens.model_dump()} for n, each in enumerate(example.seen, 1) if each.tokens]


def _clean_passes(examples: Examples) -> Iterator[Example]:
    written: set[bytes] = set()
    for example in examples:
        if reason := example.flaw if example.passed else "that failed":
            examples.left_out[reason] += 1
        elif (digest := example.digests()[-1]) in written:
            examples.left_out["that repeated another"] += 1
        else:
            written.add(digest)
            yield example
