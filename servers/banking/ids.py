"""Ids of new records. Each is a digest of what the record is about, so the order of calls does not change it."""

from hashlib import sha256
from itertools import count

from servers.core import World


def digest(*parts: object, length: int = 12) -> str:
    return sha256(":".join(map(str, parts)).encode(errors="replace")).hexdigest()[:length]


def decimal_digits(hexadecimal: str, length: int) -> str:
    """The first few decimal digits of a digest, as for a card number."""
    return "".join(filter(str.isdigit, hexadecimal))[:length].zfill(length)


def free_id(world: World, table: str, key: str) -> str:
    """The key, numbered if it is taken. tau2-bench reuses it, so that a second record is refused or lost."""
    if world.keeps("id_collision") or key not in world[table]:
        return key
    return next(numbered for n in count(2) if (numbered := f"{key}_{n}") not in world[table])
