"""Partial credit: how much of what had to change, or did change, ended up right."""

from servers.core.diff import ABSENT, leaves, same
from servers.core.store import Store


def partial_credit(start: Store, target: Store, final: Store) -> float:
    """Among the leaves where the target or the final state differs from the start, the share on which the two agree."""
    agreed = moved = 0
    for table, key in target.touched(final):
        records = [store.record(table, key) for store in (start, target, final)]
        if records[0] is records[1] is records[2]:
            continue
        was, wanted, found = (dict(leaves(record)) for record in records)
        for path in was | wanted | found:
            old, right, new = was.get(path, ABSENT), wanted.get(path, ABSENT), found.get(path, ABSENT)
            if not (same(old, right) and same(old, new)):
                moved += 1
                agreed += same(right, new)
    return agreed / moved if moved else 1.0
