"""What a target writes in place of a value that the server makes up.

`$now` is the time of a call. `$new1` is the id of one new record, wherever it stands. `$any` is any other value.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from servers.core.episode import Call

ANY, NOW, NEW = "$any", "$now", "$new"
PLACEHOLDER = re.compile(r"(\$(?:any|now|new\d*)(?![A-Za-z]))")
WORD = re.compile(r"([\w$:+=-]+(?:\.\d\w*)*)")
"""An id, a number or a time. A text is compared word by word, so that only the made-up part of it is let go."""
_TIMESTAMP = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?"
_NEAR = timedelta(minutes=2)


class Calls:
    """What a party's calls tell about a value: whether the party gave it, and whether it is the time of a call."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self.made = calls
        self._moments = [datetime.fromisoformat(call.at) for call in calls if call.at]

    @cached_property
    def _arguments(self) -> str:
        return json.dumps([call.args for call in self.made if call.changes], ensure_ascii=False)

    def gave(self, value: object) -> bool:
        return bool(re.search(rf"(?<![^\W_]){re.escape(str(value))}(?![^\W_])", self._arguments))

    def is_now(self, value: Any) -> bool:
        """In ISO 8601, as local time or UTC, or in seconds or milliseconds since 1970."""
        if type(value) in (int, float):
            near = _NEAR.total_seconds()
            return any(abs(value - at.timestamp() * unit) < near * unit for at in self._moments for unit in (1, 1000))
        if isinstance(value, str) and re.fullmatch(_TIMESTAMP, value):
            with suppress(ValueError):
                time = datetime.fromisoformat(value)
                moments = [each for at in self._moments for each in (at, at.astimezone(UTC))]
                if len(value) == len("2025-01-01"):
                    return any(time.date() == at.date() for at in moments)
                return any(abs(time.replace(tzinfo=time.tzinfo or at.tzinfo) - at) < _NEAR for at in moments)
        return False

    def is_stamp(self, value: Any) -> bool:
        """Whether the server took it from its clock."""
        return self.is_now(value) and not self.gave(value)

    def without_stamps(self, value: Any, was: Any) -> Any:
        """With `$now` for each stamp that the earlier value `was` did not hold."""
        if not isinstance(value, str):
            return NOW if self.is_stamp(value) else value
        stamps = f"(?>{_TIMESTAMP})(?![A-Za-z])"
        return re.sub(stamps, lambda t: NOW if self.is_stamp(t[0]) and t[0] not in str(was) else t[0], value)

    def filling(self, template: str, value: Any, ids: Mapping[str, str]) -> dict[str, str] | None:
        """What each placeholder stands for, if the value fits. Those in `ids` are settled already."""
        if template in (ANY, NOW):
            return {} if template == ANY or self.is_now(value) else None
        if not isinstance(value, str | int):
            return None
        parts = PLACEHOLDER.split(template)
        names = parts[1::2]
        parts[::2] = map(re.escape, parts[::2])
        word = ".+" if template in names else r"[^\n]+?"
        parts[1::2] = [f"({re.escape(ids[n]) if n in ids else _TIMESTAMP if n == NOW else word})" for n in names]
        found = re.fullmatch("".join(parts), str(value))
        filled = list(zip(names, found.groups(), strict=True)) if found else []
        return dict(filled) if found and all(self.is_now(text) for name, text in filled if name == NOW) else None


def has_placeholder(value: Any) -> bool:
    return isinstance(value, str) and bool(PLACEHOLDER.search(value))
