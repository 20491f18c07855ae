import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tinydb import where
from tinydb.table import Document

from servers.core.state.store import Store
from servers.core.state.table import Table
from tests.support.strategies import keys, records, tables, values

steps = st.lists(
    st.tuples(st.sampled_from(["put", "edit", "delete", "commit", "rollback", "fork"]), keys, keys, records, values),
    max_size=25,
)


def contents(store):
    return json.dumps(dict(store.overlay("t").scan()), sort_keys=True)


@given(tables, steps)
@pytest.mark.slow
def test_a_store_acts_like_a_private_deep_copy(base, steps):
    untouched = json.dumps(base)
    store, model, committed, left_behind = Store({"t": base}), copy.deepcopy(base), copy.deepcopy(base), []
    for verb, key, field, record, value in steps:
        table = store.overlay("t")
        if verb == "put":
            table[key], model[key] = record, copy.deepcopy(record)
        elif verb == "edit" and key in model:
            table[key][field], model[key][field] = copy.deepcopy(value), copy.deepcopy(value)
        elif verb == "delete" and key in model:
            del table[key], model[key]
        elif verb == "rollback":
            store.rollback()
            model = copy.deepcopy(committed)
        elif verb in ("commit", "fork"):
            changed = json.dumps(model, sort_keys=True) != json.dumps(committed, sort_keys=True)
            assert bool(store.commit()) == changed
            committed = copy.deepcopy(model)
            if verb == "fork":
                left_behind.append((store, contents(store)))
                store = store.fork()
        assert contents(store) == json.dumps(model, sort_keys=True)
    assert json.dumps(base) == untouched
    assert all(contents(old) == as_left for old, as_left in left_behind)


@given(tables, tables, tables)
def test_a_snapshot_turns_one_store_into_another(base, first, second):
    a, b = Store({"t": base}), Store({"t": base})
    for store, wanted in ((a, first), (b, second)):
        store.restore({"t": dict.fromkeys(base) | wanted})
    a.restore(b.snapshot(since=a))
    assert contents(a) == json.dumps(second, sort_keys=True)
    assert a.diff(b) == []


def test_scratch_tables_fork_but_are_never_diffed():
    store = Store({})
    store.overlay("_memory")["k"] = {"n": 1}
    assert store.commit() == []
    assert store.snapshot(since=Store({})) == {}
    assert store.fork().record("_memory", "k") == {"n": 1}


@pytest.mark.parametrize(
    "fetch",
    [
        lambda table: table["a"],
        lambda table: table.get(doc_id="a"),
        lambda table: table.get(doc_ids=["a"])[0],
        lambda table: table.get(where("n") == 1),
        lambda table: table.search(where("n") == 1)[0],
        lambda table: table.all()[0],
    ],
)
def test_every_way_to_fetch_a_record_gives_a_private_one_whose_edits_are_kept(fetch):
    base = {"t": {"a": {"n": 1, "tags": []}, "b": {"n": 2, "tags": []}}}
    store = Store(base)
    record = fetch(Table("t", store.overlay("t")))
    record["tags"].append("x")
    record["n"] = 5
    assert [change.path for change in store.commit()] == ["/t/a/n", "/t/a/tags/0"]
    assert base["t"]["a"] == {"n": 1, "tags": []}


def test_tinydb_writes_go_through_the_overlay():
    base = {"t": {"a": {"n": 1}, "b": {"n": 2}}}
    store = Store(base)
    table = Table("t", store.overlay("t"))
    table.insert(Document({"n": 3}, "c"))
    table.update({"n": 9}, where("n") == 1)
    table.remove(where("n") == 2)
    store.commit()
    assert store.snapshot(since=Store(base)) == {"t": {"a": {"n": 9}, "b": None, "c": {"n": 3}}}
    assert base == {"t": {"a": {"n": 1}, "b": {"n": 2}}}


def test_a_small_edit_of_a_large_record_shares_the_rest_and_later_edits_still_leave_the_base_alone():
    base = {"t": {"a": {"days": {str(n): {"seats": n} for n in range(300)}}}}
    store = Store(base)
    for day in ("1", "2"):
        store.overlay("t")["a"]["days"][day]["seats"] = -1
        assert [change.path for change in store.commit()] == [f"/t/a/days/{day}/seats"]
    assert store.record("t", "a")["days"]["3"] is base["t"]["a"]["days"]["3"]
    assert [base["t"]["a"]["days"][day]["seats"] for day in ("1", "2")] == [1, 2]
