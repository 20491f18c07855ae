"""Which of the values that a team's own server is given could be keys, since it may print or return any of them."""

import os
import re
from collections.abc import Iterator
from string import Template

from client.keys import is_secret, names_a_model, remember, without_keys, without_scheme
from servers.core.suite import Suite
from servers.external.config import ServerFile

_PATH = re.compile(r"[a-z\d_.~-]*(/[a-z\d_.-]*)+")
"""One that need not exist yet."""
_URL = re.compile(r"\w+://")
"""`without_keys` finds its secret parts."""
_ORDINARY = re.compile(r"(([A-Z]?[a-z]{1,11}|[A-Z]{1,11}|\d{1,5})([ .,:/]+|$))+|\d{4}-\d\d-\d\d[\d .:TZ+-]*")
"""Short words and numbers, as in a name or a host with its port, or a date."""


def possible_keys(file: ServerFile) -> set[str]:
    """From `env`, `headers` and our own environment, which it inherits. What is surely a key is remembered at once."""
    without_keys(file.url)
    named = [(name, value) for name, value in os.environ.items() if is_secret(name)]
    for name, written in (*file.env.items(), *file.headers.items()):
        value = os.path.expandvars(written)
        if is_secret(name):
            remember(value.strip().rpartition(" ")[2], surely=value != written)  # after a scheme such as Bearer
        else:
            without_keys(value)  # it may be a URL with a password
        named += [(name, value), *_variables_in(written)]
    values = ((name, without_scheme(value.strip())) for name, value in named)
    return {value for name, value in values if not _is_public(name, value, file)}


def part_of_suite(values: set[str], suite: Suite) -> set[str]:
    """Those that the state, the policy or a task holds. An agent may need them, so hiding them could fail it."""
    text = repr((suite.data, suite.policy, suite.tasks)).casefold() if values else ""
    return {value for value in values if value.casefold() in text}


def _variables_in(written: str) -> Iterator[tuple[str, str]]:
    return ((name, os.environ[name]) for name in Template(written).get_identifiers() if name in os.environ)


def _is_public(name: str, value: str, file: ServerFile) -> bool:
    exists = os.path.exists  # Path's raises for a name that is too long
    if _PATH.fullmatch(value) or all(exists(file.beside(part)) for part in value.split(os.pathsep)):
        return True
    return not is_secret(name) and (names_a_model(name) or bool(_URL.match(value) or _ORDINARY.fullmatch(value)))
