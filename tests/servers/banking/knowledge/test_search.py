import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from servers.banking.knowledge import Document, patterns
from servers.core.suites.official.checkout import Checkout
from tests.support.data import shared


def scores(text):
    return [(name, float(score)) for name, score in re.findall(r"^   ID: (.*)\n   Score: (.*)$", text, re.MULTILINE)]


def search(world, query):
    return scores(world.call("agent", "KB_search", {"query": query}).output)


def grep(world, pattern):
    return world.call("agent", "grep", {"pattern": pattern})


def test_recorded_searches_have_the_same_scores(bank):
    checkout = Checkout.find("tau3", "banking_knowledge", shared("tau3"))
    world = bank(documents=[Document(**fields) for fields in checkout.json_files("documents")])
    with gzip.open(shared("conformance/banking/cases.jsonl.gz")) as lines:
        steps = [step for line in lines for step in json.loads(line)["steps"] if step["tool"] in ("KB_search", "grep")]
    assert steps
    for step in steps:
        output = world.call("agent", step["tool"], step["args"]).output
        assert [score for _, score in scores(output)] == [score for _, score in scores(step["output"])]
        assert [fact for fact in step["facts"] if fact not in output] == []


def test_bm25_scores_by_the_okapi_formula_and_counts_repeats(bank):
    world = bank(documents=[Document("a", "", "fee fee x"), Document("b", "fee", "y"), Document("c", "", "z w")])
    score = log(2.5 / 1.5) * 2 * 2.5 / (2 + 1.5 * (0.25 + 0.75 * 3 / 2))
    assert search(world, "FEE") == [("a", round(score, 4)), ("b", 0), ("c", 0)]
    assert search(world, "fee fee")[0] == ("a", round(2 * score, 4))


def test_a_hit_shows_its_rank_title_and_whole_content(bank, documents):
    output = bank(top_k=1).call("agent", "KB_search", {"query": "stolen"}).output
    assert output.startswith("1. Lost cards\n")
    assert output.endswith(documents[1].content)


def test_blank_queries_and_an_empty_base_find_nothing(bank):
    assert search(bank(), " ") == search(bank(documents=[]), "wire") == []
    assert grep(bank(), " ").output == "No matches found for pattern:  "


def test_one_index_is_built_on_first_use_for_all_suites_and_threads(bank):
    built = []

    class Watched(str):
        """Indexing a text starts with putting it in lower case."""

        def lower(self):
            built.append(1)
            return super().lower()

    worlds = [bank(documents=[Document("only", "", Watched("word " * 50_000))]) for _ in range(4)]
    assert not built
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(search, worlds, ["word"] * 4))
    assert built == [1]


@pytest.mark.parametrize(
    ("pattern", "settings", "expected"),
    [
        ("WIRE|stolen", {}, [("wires", 2), ("cards (lost)", 1)]),
        ("WIRE|stolen", {"grep_top_k": 1}, [("wires", 2)]),
        ("WIRE|stolen", {"case_sensitive": True}, [("cards (lost)", 1)]),
        ("(apy", {}, [("savings", 1)]),
        ("^A new|once.*free|abroad", {}, []),
        (r"\p{L}", {}, []),
        ("(?x)(wyre){e<=1}|a{9 999 999}", {}, []),
        (r"\d{4}-\d{4}-\d{4}-\d{4}|(\$\d+)+|\w{40}", {}, [("wires", 1)]),
    ],
)
def test_grep_counts_matches_in_the_content(bank, pattern, settings, expected):
    call = grep(bank(**settings), pattern)
    assert (call.ok, scores(call.output)) == (True, expected)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@given(st.text(r"ae ()[]|*+?.^$\{}2,", min_size=1, max_size=7))
def test_grep_counts_as_python_does(pattern):
    text = "a (fee) [2], a+e {ee}\naa|."
    try:
        expected = len(re.findall(pattern, text))
    except re.error:
        expected = text.count(pattern)
    hits = patterns.pattern_search([Document("d", "", text)], case_sensitive=True)(pattern, 1)
    assert sum(hit.score for hit in hits) == expected


@pytest.mark.parametrize(
    "pattern", [r"(.|.|..)*\d\d\d", "a{999999999}", "((a{999}){999}){999}", "(" * 40 + "a" + ")+" * 40]
)
def test_a_runaway_pattern_is_an_error_and_the_episode_goes_on(bank, monkeypatch, pattern):
    monkeypatch.setattr(patterns, "MAX_CPU_SECONDS", 0.1)
    world = bank()
    call = grep(world, pattern)
    assert call.error
    assert "simpler" in call.output
    assert scores(grep(world, "wire").output)


@pytest.mark.parametrize(("tool", "name"), [("KB_search", "query"), ("grep", "pattern")])
@pytest.mark.parametrize(("value", "problem"), [("fee " * 10**6, "too long"), (["fee"], "text")], ids=["huge", "list"])
def test_a_query_that_is_huge_or_not_text_is_a_short_error(bank, tool, name, value, problem):
    call = bank().call("agent", tool, {name: value})
    assert call.error
    assert problem in call.output
    assert len(call.output) < 100
