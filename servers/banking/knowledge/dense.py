"""Search by the cosine between embeddings. The documents' embeddings are kept on disk, so each is paid for once."""

import json
import sqlite3
from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from hashlib import sha256
from math import dist, hypot, inf

from filelock import FileLock

from servers.banking.knowledge.documents import Document, Hit, Search, best
from servers.banking.knowledge.once import once
from servers.core import InputError
from servers.core.suite import Models
from servers.core.suites.official.fetch import cache_folder

BATCH = 32
QWEN_PREFIX = "Instruct: Given a web search query, retrieve relevant passages that answer the query\nQuery:"
"""What Qwen's embedding models are trained to find before a query."""

Vector = Sequence[float]


@dataclass(frozen=True)
class Embedder:
    models: Models
    model: str
    api_base: str | None

    def embed(self, texts: Sequence[str], width: int | None = None) -> list[Vector]:
        """Vectors of length 1, with `width` dimensions if that is given."""
        vectors = self.models.embed(self.model, texts, api_base=self.api_base)
        lengths = [hypot(*vector) for vector in vectors]
        if len(vectors) != len(texts) or not all(0 < length < inf for length in lengths):
            raise ConnectionError(f"{self.model} did not answer with one usable embedding for each text")
        if width and any(len(vector) != width for vector in vectors):
            raise ConnectionError(f"{self.model} no longer answers with {width} dimensions")
        return [array("f", [x / length for x in vector]) for vector, length in zip(vectors, lengths, strict=True)]


def dense_search(documents: Sequence[Document], embedder: Embedder) -> Search:
    """Tries the model and the cache at once, and embeds the documents at the first search."""
    width = len(embedder.embed(["ready?"])[0])
    try:
        with _cache():
            pass
    except OSError as error:
        raise InputError(f"the embedding cache cannot be used ({error}); set TAU_MCP_CACHE to another folder") from None
    documents = [document for document in documents if document.content.strip()]  # providers refuse empty text
    index = once(lambda: _cached_vectors([document.content for document in documents], embedder, width))
    prefix = QWEN_PREFIX if "qwen" in embedder.model.lower() else ""

    def search(query: str, most: int) -> list[Hit]:
        vectors, wanted = index(), tuple(embedder.embed([prefix + query], width)[0])
        cosines = (1 - dist(wanted, vector) ** 2 / 2 for vector in vectors)  # holds for length 1, and `dist` is in C
        return best(map(Hit, documents, cosines), most)

    return search


def _cached_vectors(texts: Sequence[str], embedder: Embedder, width: int) -> list[Vector]:
    """Each batch is saved as it arrives, so an outage loses none. Processes take turns, so none repeats another's."""
    model = _digest(json.dumps([embedder.model, embedder.api_base, width]))
    with _cache() as cache, FileLock(cache_folder() / f"{model[:16]}.lock"):
        saved = dict(cache.execute("SELECT content, vector FROM embeddings WHERE model = ?", [model]))
        missing = [text for text in dict.fromkeys(texts) if _digest(text) not in saved]
        for start in range(0, len(missing), BATCH):
            batch = missing[start : start + BATCH]
            vectors = (array("f", vector).tobytes() for vector in embedder.embed(batch, width))
            fresh = dict(zip(map(_digest, batch), vectors, strict=True))
            with cache:
                cache.executemany("REPLACE INTO embeddings VALUES (?, ?, ?)", [(model, *row) for row in fresh.items()])
            saved |= fresh
    return [array("f", saved[_digest(text)]) for text in texts]


@contextmanager
def _cache() -> Iterator[sqlite3.Connection]:
    path = cache_folder() / "embeddings.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS embeddings (model, content, vector, PRIMARY KEY(model, content))")
            yield cache
    except sqlite3.Error as error:
        raise OSError(f"{path}: {error}") from None


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()
