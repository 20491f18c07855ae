"""Standard output and error may be closed, full or no longer read. A command still finishes its work."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO


class GuardedStream:
    """Stands in for a standard stream. A write that fails is remembered in `failure`, and not raised."""

    def __init__(self, stream: TextIO | None) -> None:
        """Python gives None for a stream that was closed when it started. In its place, every write fails."""
        self._stream = stream or Path(os.devnull).open(encoding="utf-8")  # noqa: SIM115
        self.failure: OSError | None = None
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._remembering_failure():
            self._stream.write(text)
        return len(text)

    def writelines(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.write(text)

    def flush(self) -> None:
        if not self._stream.closed:
            with self._remembering_failure():
                self._stream.flush()

    @contextmanager
    def _remembering_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error
            with suppress(OSError), Path(os.devnull).open("wb") as nowhere:  # or Python's last flush would fail too
                os.dup2(nowhere.fileno(), self._stream.fileno())
