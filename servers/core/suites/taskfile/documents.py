"""The syntax of task files: from a file to plain JSON values, and back."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from servers.core.errors import InputError
from servers.core.io.files import read_text, write_output
from servers.core.state.diff import deeper_than
from servers.core.suites.taskfile.plain_yaml import dump_yaml, load_yaml

MAX_BYTES = 2 << 30
MAX_DEPTH = 64

_SPACE = re.compile(r"[\s\ufeff\x1a]*")  # files joined end to end leave their marks between the values
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def read_documents(path: Path) -> list[Any]:
    """Each top-level value of a file. One with no telling suffix is JSON if it starts as JSON does."""
    text = read_text(path, MAX_BYTES)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    is_json = suffix in (".json", ".jsonl", ".ndjson") or (
        suffix not in (".yaml", ".yml") and re.match(r"\s*[\[{]", text)
    )
    try:
        if suffix == ".toml":
            documents = [_load_toml(text)]
        else:
            documents = list(_load_json(text)) if is_json else load_yaml(text, MAX_DEPTH)
        if deeper_than(documents, MAX_DEPTH + 1):
            raise RecursionError
        if _SURROGATE.search(text):
            json.dumps(documents, ensure_ascii=False).encode()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        hint = "; JSON has no comments or trailing commas" if text.startswith(tuple("/#]}"), error.pos) else ""
        raise InputError(f"{path}: not valid JSON: {error.msg} ({place}){hint}") from None
    except RecursionError:
        raise InputError(f"{path}: nested deeper than the limit of {MAX_DEPTH} levels") from None
    except UnicodeError:
        raise InputError(f"{path}: holds an escape for half of a character, such as \\ud83d alone") from None
    except ValueError:
        raise InputError(f"{path}: holds a number with too many digits") from None
    return [document for document in documents if document is not None]


def write_documents(path: Path, tasks: Iterable[dict[str, Any]]) -> None:
    """Write tasks one at a time, in the format that the suffix names."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: the name must end in one of {', '.join(_WRITERS)}")
    write_output(path, _within_limit(_WRITERS[path.suffix.lower()](tasks), path))


def _load_json(text: str) -> Iterator[Any]:
    """Values one after another, which covers JSON and JSON Lines alike."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_not_a_number)
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = decoder.raw_decode(text, space.end())
        yield value


def _load_toml(text: str) -> Any:
    """Telecom's official database is in TOML. Dates become text."""
    try:
        return next(_load_json(json.dumps(tomllib.loads(text), default=lambda moment: moment.isoformat())))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        task_id = fields.get("task_id", fields.get("id"))
        raise InputError(f"the key {key!r} appears twice in one object" + (f" ({task_id!r})" if task_id else ""))
    return fields


def _not_a_number(word: str) -> NoReturn:
    raise InputError(f"not valid JSON: {word} is not a number; write null for a missing value")


def _json_list(tasks: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield "["
    for position, task in enumerate(tasks):
        yield (",\n" if position else "\n") + json.dumps(task, ensure_ascii=False, indent=1)
    yield "\n]\n"


def _json_lines(tasks: Iterable[dict[str, Any]]) -> Iterator[str]:
    return (json.dumps(task, separators=(",", ":")) + "\n" for task in tasks)


def _yaml_list(tasks: Iterable[dict[str, Any]]) -> Iterator[str]:
    return (dump_yaml([task]) for task in tasks)


def _within_limit(chunks: Iterable[str], path: Path) -> Iterator[str]:
    size = 0
    for chunk in chunks:
        size += len(chunk.encode(errors="backslashreplace"))
        if size > MAX_BYTES:
            raise InputError(f"{path}: would pass the limit of {MAX_BYTES >> 20} MiB; write fewer tasks, or .jsonl")
        yield chunk


_WRITERS: dict[str, Callable[[Iterable[dict[str, Any]]], Iterator[str]]] = {
    ".json": _json_list,
    ".jsonl": _json_lines,
    ".yaml": _yaml_list,
    ".yml": _yaml_list,
}
