"""Which differences between two states the conventions overlook."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.grading.states import StateDiff
from servers.core import Conventions
from servers.core.state.store import Store

CONVENTIONS = Conventions(
    unordered=("/carts/*/lines", "/people/*/carts"),
    free_text=("/carts/*/note", "/carts/*/lines/*/label"),
    bookkeeping=("/log",),
    new_ids=("carts",),
)
START = {"people": {"ada": {"carts": []}}}


def compared(target, final):
    stores = [Store(START) for _ in range(3)]
    stores[1].restore(target)
    stores[2].restore(final)
    return StateDiff(*stores, CONVENTIONS)


def cart(**fields):
    return {"carts": {"c1": fields}}


def carts(*contents):
    records = {f"c{n}": {"id": f"c{n}", "lines": lines} for n, lines in enumerate(contents, 1)}
    return {"carts": records, "people": {"ada": {"carts": list(records)}}}


@pytest.mark.parametrize(
    ("target", "final"),
    [
        (cart(lines=[1, 2, 2]), cart(lines=[2, 1, 2])),
        (cart(lines=[{"n": 1, "label": "a"}, {"n": 2}]), cart(lines=[{"n": 2.0}, {"n": 1, "label": "b"}])),
        (cart(note="Asked for it"), cart(note="They wanted it")),
        (cart(total=2), cart(total=2.0)),
        (cart(total=2), cart(total="2")),
        (cart(total=0.3), cart(total=0.1 + 0.2)),
        (cart(total="$2.50"), cart(total="2.5")),
        ({}, {"log": {"1": {"tried": True}}}),
        (carts([1], [2], [3]), carts([3], [1], [2])),
    ],
)
def test_another_way_of_writing_the_same_has_no_differences_and_full_credit(target, final):
    comparison = compared(target, final)
    assert (comparison.differences, comparison.credit) == ([], 1)


@pytest.mark.parametrize(
    ("target", "final", "paths"),
    [
        (cart(lines=[1, 2, 2]), cart(lines=[1, 1, 2]), ["/carts/c1/lines/2"]),
        (cart(lines=[1, 2]), cart(lines=[3, 2, 1]), ["/carts/c1/lines/2"]),
        (cart(route=[1, 2]), cart(route=[2, 1]), ["/carts/c1/route/0", "/carts/c1/route/1"]),
        (cart(total=2.5), cart(total=2.51), ["/carts/c1/total"]),
        (cart(total=1), cart(total=True), ["/carts/c1/total"]),
        (cart(zip="02134"), cart(zip="2134"), ["/carts/c1/zip"]),
        (carts([1], [2]), carts([2], [5]), ["/carts/c1/lines/0"]),
        (carts([1]), carts([2], [1]), ["/carts/c2", "/people/ada/carts/1"]),
    ],
)
def test_a_real_difference_is_found_in_the_least_places(target, final, paths):
    assert sorted(change.path for change in compared(target, final).differences) == paths


def test_overlooked_fields_earn_no_credit():
    assert compared(cart(total=2, note="x") | {"log": {"1": {"a": 1}}}, {}).credit == 0


@given(st.lists(st.lists(st.integers(0, 3), max_size=3), max_size=4), st.randoms(use_true_random=False))
def test_any_order_of_making_records_passes_and_one_more_record_never_does(contents, random):
    shuffled = [random.sample(lines, len(lines)) for lines in random.sample(contents, len(contents))]
    assert not compared(carts(*contents), carts(*shuffled)).differences
    assert compared(carts(*contents), carts([1], *shuffled)).differences


_CONTENTS = st.lists(st.lists(st.integers(0, 1), max_size=2), max_size=3)


@given(_CONTENTS, _CONTENTS, st.sampled_from([[], ["c1"], ["c2"]]))
def test_the_quick_answer_agrees_with_the_list_of_differences(target, final, favourites):
    bo = {"favourites": favourites}
    states = [state | {"people": state["people"] | {"bo": bo}} for state in (carts(*target), carts(*final))]
    assert compared(*states).differs == bool(compared(*states).differences)


def test_an_id_that_is_spelled_alike_but_names_another_record_differs():
    bo = {"favourite": "c1"}
    states = [state | {"people": state["people"] | {"bo": bo}} for state in (carts([1], [2]), carts([2], [1]))]
    assert [change.path for change in compared(*states).differences] == ["/people/bo/favourite"]
    assert compared(*states).differs
