"""Search by regular expression, where no pattern can hang the server or exhaust its memory."""

import re
from collections.abc import Sequence
from time import thread_time

import regex

from servers.banking.knowledge.documents import Document, Hit, Search, best
from servers.core import Refusal

MAX_CPU_SECONDS = 4.0
MAX_UNROLLED = 200_000
_BRIEF_SECONDS = 0.005
_REPEAT = re.compile(r"([)\s]?)(?:\+|\{(\d+))")
_EXTENSION = re.compile(r"\\N\{|\\.|\{\d*,?\d*\}|(\{|(?<=\[):)", re.DOTALL)
"""Its group holds what is plain text to Python, but opens a fuzzy match, a spaced count or a POSIX class in `regex`."""


def pattern_search(documents: Sequence[Document], case_sensitive: bool) -> Search:
    """A document's score is its number of matches."""

    def search(pattern: str, most: int) -> list[Hit]:
        compiled = _compile(pattern, 0 if case_sensitive else regex.IGNORECASE)
        deadline = thread_time() + MAX_CPU_SECONDS
        try:
            hits = [Hit(document, _count(compiled, document.content, deadline)) for document in documents]
        except (TimeoutError, MemoryError):
            raise Refusal("The pattern takes too long to match. Try a simpler one.") from None
        return best((hit for hit in hits if hit.score), most)

    return search


def _compile(pattern: str, flags: int) -> regex.Pattern[str]:
    try:
        re.compile(pattern)  # Python's syntax decides what is a pattern; `regex` accepts more
        if _unrolled_size(pattern) > MAX_UNROLLED:
            raise Refusal("The pattern repeats too much. Try a simpler one.")
        plain = _EXTENSION.sub(lambda found: f"\\{found[1]}" if found[1] else found[0], pattern)
        return regex.compile(plain, flags, cache_pattern=False)
    except (re.error, regex.error, ValueError, OverflowError, RecursionError):
        return regex.compile(regex.escape(pattern), flags, cache_pattern=False)


def _unrolled_size(pattern: str) -> int:
    """An upper estimate. `regex` compiles a copy for each compulsory repeat, and no timeout covers that."""
    of_groups, of_one_item = 1, 1
    for after_group, least in _REPEAT.findall(pattern):
        copies = int(least or 1) + 1
        if after_group:
            of_groups *= copies
        else:
            of_one_item = max(of_one_item, copies)
    return len(pattern) * of_groups * of_one_item


def _count(pattern: regex.Pattern[str], text: str, deadline: float) -> int:
    """Only a slow match lets go of the interpreter's lock: in a busy process, each return to it takes milliseconds."""
    left = deadline - thread_time()
    if left <= 0:
        raise TimeoutError
    try:
        return len(pattern.findall(text, concurrent=False, timeout=_BRIEF_SECONDS))
    except TimeoutError:
        return len(pattern.findall(text, concurrent=True, timeout=left))
