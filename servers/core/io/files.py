"""Reading files as people really save them, and writing ours so that a crash leaves the old or the new one whole."""

import gc
import gzip
import json
import os
import tomllib
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from servers.core.errors import InputError, os_errors

MAX_FILE_BYTES = 1 << 30
_MAX_SETTINGS_BYTES = 1 << 20


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """The text of a file, gzipped or not, in UTF-8, UTF-16 or UTF-32, with `\\n` line ends."""
    data = _read_bytes(path, limit)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not valid {error.encoding.upper()}; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_json(path: Path, limit: int = MAX_FILE_BYTES) -> Any:
    return parse_json(read_text(path, limit), str(path))


def read_toml(path: Path) -> dict[str, Any]:
    """A file of settings, which has a lower limit of size than one of data."""
    text = read_text(path, _MAX_SETTINGS_BYTES)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def parse_json(text: str, source: str) -> Any:
    try:
        with gc_paused():
            return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}: not valid JSON: {error.msg} (line {error.lineno}, column {error.colno})") from None
    except RecursionError:
        raise InputError(f"{source}: the JSON is nested too deeply") from None
    except ValueError:
        raise InputError(f"{source}: holds a number with too many digits") from None


def write_atomically(path: Path, text: str | Iterable[str]) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with os_errors(path):
            with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                file.writelines([text] if isinstance(text, str) else text)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        if partial.parent.is_dir():
            partial.unlink(missing_ok=True)


def write_output(path: Path, text: str | Iterable[str]) -> None:
    """Write to a path that a user named. A link, a pipe or a device such as `/dev/stdout` is never replaced."""
    with os_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() or (path.exists() and not path.is_file()):
            with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                file.writelines([text] if isinstance(text, str) else text)
        else:
            write_atomically(path, text)


@contextmanager
def gc_paused() -> Iterator[None]:
    """Loading data makes millions of objects and no garbage. Collecting meanwhile takes longer than the loading."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _read_bytes(path: Path, limit: int) -> bytes:
    too_large = InputError(f"{path}: larger than the limit of {limit >> 20} MiB")
    with os_errors(path, "read"), path.open("rb") as file:
        if path.stat().st_size > limit:
            raise too_large
        stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        data = bytearray()
        try:
            while chunk := stream.read(1 << 24):
                data += chunk
                if len(data) > limit:
                    raise too_large
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path}: broken gzip file: {error}") from None
    return bytes(data)
