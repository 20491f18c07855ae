"""Okapi BM25, with the constants and the tokens that give tau2-bench's scores."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import log
from statistics import fmean

from servers.banking.knowledge.documents import Document, Hit, Search, best
from servers.banking.knowledge.once import once

K1, B, EPSILON = 1.5, 0.75, 0.25


@lru_cache(maxsize=4)
def bm25_search(documents: tuple[Document, ...]) -> Search:
    """Suites over the same documents share one index."""
    index = once(lambda: _weights(documents))

    def search(query: str, most: int) -> list[Hit]:
        weights, scores = index(), [0.0] * len(documents)
        for term, repeats in _terms(query).items():
            for position, weight in weights.get(term, {}).items():
                scores[position] += repeats * weight
        return best(map(Hit, documents, scores), most)

    return search


def _weights(documents: Sequence[Document]) -> dict[str, dict[int, float]]:
    """By term, then by a document's position: what the term adds to that document's score."""
    counts = [_terms(document.content) for document in documents]
    holders = Counter(term for terms in counts for term in terms)
    if not holders:
        return {}
    idf = {term: log(len(documents) - n + 0.5) - log(n + 0.5) for term, n in holders.items()}
    common = EPSILON * fmean(idf.values())
    idf |= {term: common for term, value in idf.items() if value < 0}
    mean_length = fmean(terms.total() for terms in counts)
    weights: dict[str, dict[int, float]] = defaultdict(dict)
    for position, terms in enumerate(counts):
        damping = K1 * (1 - B + B * terms.total() / mean_length)
        for term, count in terms.items():
            weights[term][position] = idf[term] * count * (K1 + 1) / (count + damping)
    return weights


def _terms(text: str) -> Counter[str]:
    return Counter(text.lower().split())
