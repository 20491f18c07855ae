import json

import pytest
from hypothesis import given

from servers.core.state.diff import deeper_than, diff, leaves, same
from tests.support.strategies import values


def spelled(value):
    return json.dumps(value, sort_keys=True)


def patched(value, changes):
    holder = {"": json.loads(json.dumps(value))}
    removals = [change for change in changes if change.op == "remove"]
    for change in [*(c for c in changes if c.op != "remove"), *reversed(removals)]:
        *parents, last = (part.replace("~1", "/").replace("~0", "~") for part in change.path.split("/"))
        place = holder
        for part in parents:
            place = place[int(part) if isinstance(place, list) else part]
        last = int(last) if isinstance(place, list) else last
        if change.op == "remove":
            del place[last]
        elif change.op == "add" and isinstance(place, list):
            place.insert(last, change.after)
        else:
            place[last] = change.after
    return holder[""]


@given(values, values)
def test_values_are_the_same_exactly_when_their_json_is(a, b):
    assert same(a, b) == (spelled(a) == spelled(b)) == (not list(diff(a, b)))


@given(values, values)
def test_applying_a_diff_gives_the_other_value(a, b):
    assert spelled(patched(a, list(diff(a, b)))) == spelled(b)


@pytest.mark.parametrize(("a", "b"), [(2, 2.0), (0.0, -0.0), (1, True), ({"x": None}, {}), ([1, 2], [2, 1])])
def test_near_misses_differ(a, b):
    assert not same(a, b)


def test_leaves_include_empty_containers_and_escape_keys():
    assert dict(leaves({"a/b": [1, {}], "c": None})) == {"/a~1b/0": 1, "/a~1b/1": {}, "/c": None}


def test_depth_is_measured_without_recursion():
    value = []
    for _ in range(9_999):
        value = [value]
    assert deeper_than(value, 9_999)
    assert not deeper_than(value, 10_000)
