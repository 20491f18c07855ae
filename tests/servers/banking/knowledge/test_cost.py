"""What the embedding and reranking models cost is reported, and counts against the limit."""

from pathlib import Path

import pytest
from mcp import Client

from client.models.model import Model
from evaluator import Harness, TauBench
from servers.core import InputError
from tests.support.embeddings import endpoint

EMBEDDER, RERANKER = "openai/text-embedding-3-large", "openai/gpt-4.1"


async def searcher(conversation):
    async with Client(conversation.mcp_url) as tools:
        await tools.call_tool("KB_search", {"query": "lost card"})


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key-0123456789")
    with endpoint(lambda text: [len(text), 1], lambda prompt: "7") as server:
        yield server


def run(server, embedder=EMBEDDER, **options):
    settings = {"embedding_model": embedder, "reranker_model": RERANKER, "top_k": 3}
    settings |= {"embedding_api_base": server.url, "reranker_api_base": server.url}
    bench = TauBench("banking", variant="openai_embeddings_reranker", variant_args=settings)
    server.requests.clear()
    return Harness(searcher, bench, num_tasks=3, max_concurrency=1, out="run", **options).run()


@pytest.mark.slow
def test_every_request_of_a_search_is_counted(server):
    usage = run(server).usage["tools"]
    embeddings = sum("input" in request for request in server.requests)
    cost = embeddings * Model(EMBEDDER).price(1, 0) + 9 * Model(RERANKER).price(1, 1)
    assert (usage.requests, usage.cost) == (embeddings + 9, pytest.approx(cost))
    assert float(Path("run/spent.txt").read_text()) == pytest.approx(cost, abs=1e-9)


@pytest.mark.slow
def test_searches_use_up_the_limit(server):
    results = run(server, max_cost=Model(RERANKER).price(2, 2))
    assert (results.graded, "--max-cost" in results.warnings[-1]) == (1, True)


@pytest.mark.slow
def test_a_model_without_a_price_has_an_unknown_cost_and_no_limit(server):
    with pytest.raises(InputError, match=r"--max-cost .* openai/home-made"):
        run(server, "openai/home-made", max_cost=1)
    assert run(server, "openai/home-made").usage["tools"].cost is None
