"""One contract over every domain and suite, and the proof that it notices a domain that breaks it."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator import check_contract
from evaluator.catalog import OURS
from servers.core import Domain, Suite, World, tool
from tests.support.data import builtin_suite, official_suite


@pytest.mark.parametrize("domain", OURS)
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
@pytest.mark.slow
def test_every_builtin_suite_keeps_the_contract(domain, seed):
    check_contract(builtin_suite(domain), seed)


@pytest.mark.parametrize(("domain", "name"), [*((d, "tau3") for d in OURS), ("airline", "tau1"), ("retail", "tau1")])
def test_every_official_suite_keeps_the_contract(domain, name):
    check_contract(official_suite(domain, name), walks=40)


@tool("write")
def leaks(world: World) -> None:
    """Edits a shared record."""
    for _, record in world["t"].scan():
        record["n"] += 1


@tool("read")
def writes(world: World) -> None:
    """Writes."""
    world["t"]["a"]["n"] += 1


@tool("read")
def rolls(world: World) -> float:
    """Is not repeatable."""
    return random.random()


@tool("read")
def crashes(world: World, key: str) -> dict:
    """Does not expect an unknown key."""
    return world["t"][key]


@tool("read")
def untyped(world: World, anything) -> None:
    """Leaves a type out."""


@pytest.mark.parametrize(
    ("faulty", "breach"),
    [
        (leaks, "edited the suite's database"),
        (writes, "not marked as a write"),
        (rolls, "another result"),
        (crashes, "crashed with KeyError"),
        (untyped, "complete type"),
    ],
)
def test_a_breach_is_named(faulty, breach):
    with pytest.raises(AssertionError, match=breach):
        check_contract(Suite(Domain("faulty", {"t": dict}, [faulty]), {"t": {"a": {"n": 0}}}, "", []))
