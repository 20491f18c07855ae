"""Hypothesis strategies for JSON."""

from hypothesis import strategies as st

keys = st.sampled_from(["a", "b", "c", "d/e", "~f", ""])
scalars = st.sampled_from([None, True, False, 0, 1, 2, 0.0, -0.0, 1.0, 2.0, "", "2", "x"])
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner), max_leaves=8)
records = st.dictionaries(keys, values, max_size=3)
tables = st.dictionaries(keys, records)
