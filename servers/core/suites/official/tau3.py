"""What the suites of tau2-bench v1.0.1 have in common. A domain adds its data, its policy and its own quirks."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from servers.core.domain import Domain
from servers.core.errors import validating
from servers.core.state.shapes import adapter
from servers.core.state.store import Database
from servers.core.suite import Rules, Suite
from servers.core.suites.official.checkout import Checkout
from servers.core.suites.official.digests import changed_files, data_digests
from servers.core.suites.official.provenance import as_found
from servers.core.suites.official.tau3_wording import read_wording
from servers.core.task import Task

QUIRKS = frozenset({"loose_arguments", "partial_write", "unshown_user_tools_run", "gold_not_synced"})
_SPLITS = "split_tasks.json"


def tau3_suite(
    domain: Domain,
    checkout: Checkout,
    data: Database,
    policy: str,
    *,
    tasks: list[Task] | None = None,
    quirks: Iterable[str] = (),
    now: datetime = Suite.now,
) -> Suite:
    """Tasks come from the folder's `tasks.json` unless they are given."""
    suite = Suite(
        domain,
        data,
        policy,
        _tasks(checkout) if tasks is None else tasks,
        name="tau3",
        splits=_splits(checkout),
        rules=Rules(last_word=False),
        quirks=QUIRKS | set(quirks),
        official=True,
        official_policy=True,
        now=now,
    )
    changed = changed_files("tau3", checkout.domain, checkout.folder)
    if not suite.splits and _SPLITS in data_digests("tau3").get(checkout.domain, {}):
        changed.append(f"{_SPLITS} (no splits)")
    return as_found(suite, *read_wording(checkout.root, checkout.domain), changed)


def parse_tasks(raw: Any, source: str) -> list[Task]:
    with validating(f"{source}: not a list of tasks: "):
        tasks: list[Task] = adapter(list[Task]).validate_python(raw)
    return tasks


def _tasks(checkout: Checkout) -> list[Task]:
    """Straight from the text, which is faster than by way of `json.loads`. Telecom's is 14 MB."""
    with validating(f"{checkout.folder / 'tasks.json'}: not a list of tasks: "):
        tasks: list[Task] = adapter(list[Task]).validate_json(checkout.text("tasks.json"))
    return tasks


def _splits(checkout: Checkout) -> dict[str, list[str]]:
    path = checkout.folder / _SPLITS
    with validating(f"{path}: "):
        return adapter(dict[str, list[str]]).validate_python(checkout.json(path.name)) if path.exists() else {}
