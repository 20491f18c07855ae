"""Dense search and reranking, through litellm and an endpoint on loopback."""

import re
from dataclasses import replace

import pytest

from client.models.tool_models import ToolModels
from servers.banking.knowledge import access, dense
from servers.core import InputError
from tests.support.cli import evaluator
from tests.support.embeddings import MINILM, endpoint, minilm

KEY = "sk-not-a-real-key-0123456789"


def word_counts(text):
    return [text.count("wire"), text.count("card"), 1]


def rating(prompt):
    replies = {"international": "6", "Freeze": "Rating: 9", "Interest": "4", "Branches": "I cannot say."}
    return next((reply for word, reply in replies.items() if word in prompt), "0")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    with endpoint(word_counts, rating) as server:
        yield server


@pytest.fixture
def served(bank, server):
    def make(variant="openai_embeddings", **options):
        return bank(
            variant, models=ToolModels(), embedding_api_base=server.url, reranker_api_base=server.url, **options
        )

    return make


def search(world, query, tool="KB_search", **arguments):
    output = world.call("agent", tool, {"query": query, **arguments}).output
    return {name: float(score) for name, score in re.findall(r"ID: (.*)\n   Score: (.*)", output)}


def embedded(server):
    return [text for request in server.requests for text in request["input"]]


@pytest.mark.slow
def test_a_real_model_finds_documents_that_share_no_word_with_the_query(served, server):
    try:
        server.embed = minilm()
    except (ImportError, OSError) as error:
        pytest.skip(f"needs onnxruntime and the model {MINILM}: {error}")
    world = served(embedding_model=f"openai/{MINILM}", top_k=1)
    assert list(search(world, "someone took my wallet")) == ["cards (lost)"]
    assert list(search(world, "overseas transfer price")) == ["wires"]
    assert list(search(world, "office hours")) == ["hours"]


@pytest.mark.slow
def test_the_score_is_the_cosine(served):
    found = search(served(top_k=2), "wire")
    assert list(found.items()) == [("wires", round(3 / 10**0.5, 4)), ("savings", round(0.5**0.5, 4))]


@pytest.mark.slow
def test_documents_are_embedded_at_the_first_search_and_once_for_each_content_and_model(served, server, documents):
    world = served()
    assert documents[0].content not in embedded(server)
    search(world, "wire")
    server.requests.clear()
    search(served(documents=[replace(documents[0], id="moved"), replace(documents[1], content="Edited")]), "wire")
    assert embedded(server) == ["ready?", "Edited", "wire"]
    search(served(embedding_model="openai/another"), "wire")
    assert documents[0].content in embedded(server)


@pytest.mark.slow
def test_qwen_gets_its_instruction_before_queries_only(served, server, documents):
    search(served("qwen_embeddings"), "wire")
    assert documents[0].content in embedded(server)
    assert embedded(server)[-1] == dense.QWEN_PREFIX + "wire"


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["KB_search_bm25", "KB_search_dense"])
def test_k_passes_top_k_only_without_the_quirk(served, monkeypatch, tool):
    monkeypatch.setattr(access, "shell_over", lambda *arguments: None)
    official = served("alltools", top_k=2, quirks=["k_capped"])
    assert [len(search(official, "wire", tool, k=k)) for k in (1, 3)] == [1, 2]
    assert len(search(served("alltools", top_k=2), "wire", tool, k=3)) == 3
    assert official.call("agent", tool, {"query": "wire", "k": 0}).error


@pytest.mark.slow
def test_reranking_sorts_by_rating_and_drops_low_and_unreadable_ones(served, server):
    assert list(search(served("bm25_reranker"), "wire").items()) == [("cards (lost)", 9), ("wires", 6)]
    assert list(search(served("openai_embeddings_reranker", reranker_min_score=7), "wire")) == ["cards (lost)"]
    assert (server.requests[-1]["model"], server.requests[-1]["reasoning_effort"]) == ("gpt-5.2", "low")


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["openai_embeddings", "bm25_reranker"])
def test_an_outage_is_not_the_agents_error_and_the_next_search_works(served, server, variant):
    world = served(variant)
    server.failure = (503, "overloaded")
    with pytest.raises(ConnectionError, match="overloaded"):
        search(world, "wire")
    assert world.calls == []
    server.failure = None
    assert search(world, "wire")


@pytest.mark.slow
@pytest.mark.parametrize("vector", [[], [0, 0, 0], ["text"], [1, 2]])
def test_an_unusable_embedding_is_an_outage_and_is_not_kept(served, server, vector):
    world = served()
    server.embed = lambda text: vector
    with pytest.raises(ConnectionError):
        search(world, "wire")
    server.embed = word_counts
    assert search(world, "wire")


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["openai_embeddings", "bm25_reranker"])
def test_a_rejected_key_fails_at_load_and_is_not_shown(served, server, variant):
    server.failure = (401, f"bad key {KEY}")
    with pytest.raises(InputError, match="bad key") as raised:
        served(variant)
    assert KEY not in str(raised.value)


@pytest.mark.slow
def test_a_missing_key_fails_at_load(served, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        served()


@pytest.mark.slow
def test_a_broken_cache_is_named_at_load(served, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/embeddings.sqlite").write_text("not a database")
    with pytest.raises(InputError, match=r"embeddings\.sqlite.*TAU_MCP_CACHE"):
        served()


@pytest.mark.slow
def test_a_dry_run_asks_no_model_of_the_retrieval():
    closed = {"embedding_api_base": "http://127.0.0.1:1", "reranker_api_base": "http://127.0.0.1:1"}
    flags = ["--retrieval-config", "openai_embeddings_reranker", "--variant-args", closed, "--num-tasks", 1]
    estimate = evaluator("run", "--server", "banking", "--agent-llm", "openai/gpt-4.1", *flags, "--dry-run", "--json")
    assert estimate.json["cost"] > 0
