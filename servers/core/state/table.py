"""TinyDB tables over the overlay: the way in for those who write a domain."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import tinydb.table
from tinydb.queries import QueryLike
from tinydb.storages import MemoryStorage
from tinydb.table import Document

from servers.core.errors import Refusal
from servers.core.state.store import Overlay, Record

_UNUSED_STORAGE = MemoryStorage()  # type: ignore[no-untyped-call]


class Table(tinydb.table.Table):
    """A TinyDB table with string keys that can also be indexed like a dict.

    Every record it hands out, `scan` aside, is this episode's own: edit it in place and the edit is kept.
    """

    document_id_class = str  # type: ignore[assignment]

    def __init__(self, name: str, overlay: Overlay) -> None:
        super().__init__(_UNUSED_STORAGE, name, cache_size=0)
        self._overlay = overlay

    def __contains__(self, key: object) -> bool:
        return key in self._overlay

    def __getitem__(self, key: str) -> Document:
        return self._overlay[key]

    def __setitem__(self, key: str, record: Mapping[str, Any]) -> None:
        """Store a copy of the record. To edit it further, fetch it by its key."""
        self._overlay[key] = record

    def __delitem__(self, key: str) -> None:
        del self._overlay[key]

    def __iter__(self) -> Iterator[Document]:
        return (self[key] for key in self._overlay)

    def require(self, key: str, refusal: str) -> Document:
        """The record with this key. Without one, the call is refused with the given message."""
        if key not in self:
            raise Refusal(refusal)
        return self[key]

    def scan(self) -> Iterator[tuple[str, Record]]:
        """Keys and records without copying, for searches over large tables. Never edit these: episodes share them."""
        return self._overlay.scan()

    def search(self, cond: QueryLike) -> list[Document]:
        return [self[key] for key, record in self.scan() if cond(record)]

    def get(  # type: ignore[override]
        self, cond: QueryLike | None = None, doc_id: str | None = None, doc_ids: list[str] | None = None
    ) -> Any:
        if doc_ids is not None:
            return [self[key] for key in doc_ids if key in self]
        if cond is not None:
            return next((self[key] for key, record in self.scan() if cond(record)), None)
        return self[doc_id] if doc_id is not None and doc_id in self else None

    def _get_next_id(self) -> str:
        raise TypeError(f"records in {self.name!r} need a key: write table[key] = record")

    def _read_table(self) -> Any:
        return self._overlay

    def _update_table(self, updater: Callable[[Any], None]) -> None:
        updater(self._overlay)
