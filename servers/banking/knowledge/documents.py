"""Documents, and how they are ranked and shown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    content: str


class Hit(NamedTuple):
    document: Document
    score: float


Search = Callable[[str, int], list[Hit]]
"""From a query and a number of results to the best hits."""


def best(hits: Iterable[Hit], most: int) -> list[Hit]:
    """The highest scores first. Ties stay in the order given."""
    return sorted(hits, key=lambda hit: -hit.score)[:most]


def listing(hits: Sequence[Hit]) -> str:
    return "\n\n".join(
        f"{rank}. {document.title}\n   ID: {document.id}\n   Score: {score:.4f}\n   Content: {document.content}"
        for rank, (document, score) in enumerate(hits, 1)
    )


def in_full(documents: Iterable[Document]) -> str:
    """The documents as one text, for a policy."""
    return "\n\n---\n\n".join(f"## {document.title}\n\n{document.content}" for document in documents)
