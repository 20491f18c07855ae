import json
from hashlib import sha256

import pytest

from servers.banking.knowledge import Document, retrieval
from servers.banking.knowledge.variants import VARIANTS
from servers.core import InputError, SuiteOptions, Task
from servers.core.suites.official.checkout import Checkout
from tests.support.conformance import as_recorded
from tests.support.data import shared


def load(documents, variant=None):
    return retrieval(documents, SuiteOptions(variant=variant, grading_only=True))


def task_needing(*names):
    return Task(id="1", user_scenario={"instructions": "Ask."}, required_documents=list(names))


@pytest.mark.parametrize(
    ("variant", "name", "tools"),
    [
        (None, "bm25_grep", ["KB_search", "grep"]),
        ("full_kb", "full_kb", []),
        ("grep_only", "grep_only", ["grep"]),
        ("bm25_reranker", "bm25_reranker", ["KB_search"]),
        ("qwen_embeddings_reranker_grep", "qwen_embeddings_reranker_grep", ["KB_search", "grep"]),
        ("terminal_use_write", "terminal_use_write", ["shell"]),
        ("AllTools", "alltools", ["KB_search_bm25", "KB_search_dense", "shell"]),
    ],
)
def test_a_variant_gives_its_tools_and_its_guide_names_them(documents, variant, name, tools):
    access = load(documents, variant)
    assert (access.name, [tool.name for tool in access.tools]) == (name, tools)
    assert all(tool.slow and not tool.mutates and f"`{tool.name}`" in access.guide(None) for tool in access.tools)


def test_grading_needs_no_model_and_no_sandbox(bank, monkeypatch):
    monkeypatch.setenv("PATH", "")
    world = bank("alltools", grading_only=True)
    assert world.call("agent", "shell", {"command": "ls"}).error
    assert world.call("agent", "KB_search_dense", {"query": "fees"}).error


@pytest.mark.parametrize("variant", ["openai_embeddings", "bm25_reranker", "alltools"])
def test_a_server_on_its_own_refuses_a_variant_that_needs_a_model(bank, variant):
    with pytest.raises(InputError, match="evaluator serve"):
        bank(variant)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "bm25_grp"}, "nearest: bm25_grep"),
        ({"top_k": 0}, "top_k"),
        ({"top_k": True}, "top_k"),
        ({"api_key": "secret"}, "unknown retrieval setting 'api_key'"),
        ({"embedding_api_base": "http://me:secret@127.0.0.1/v1"}, "embedding_api_base"),
    ],
)
def test_bad_options_are_named_without_their_values(bank, options, message):
    with pytest.raises(InputError, match=message) as raised:
        bank(**options)
    assert "secret" not in str(raised.value)


def test_the_guide_holds_the_documents_that_the_variant_shows(documents):
    task = task_needing("hours", "Savings")
    golden = load(documents, "golden_retrieval").guide(task)
    assert golden.endswith(f"## Branches\n\n{documents[3].content}\n\n---\n\n## Savings\n\n{documents[2].content}\n")
    assert documents[0].content not in golden
    assert all(document.content in load(documents, "full_kb").guide(task) for document in documents)
    assert documents[3].content not in load(documents, "no_knowledge").guide(task)


def test_a_required_document_that_does_not_exist_is_named(documents):
    with pytest.raises(InputError, match="unknown document 'hour'"):
        load(documents, "golden_retrieval").guide(task_needing("hour"))


def test_a_template_is_filled_and_a_document_stays_text(tmp_path):
    (tmp_path / "prompts/components").mkdir(parents=True)
    (tmp_path / "prompts/components/top.md").write_text("Top\n")
    (tmp_path / "prompts/full_kb.md").write_text("{{component:top}}\n{{full_knowledge_base}}\n")
    access = load([Document("a", "A", r"{{component:top}} \1")], "full_kb")
    assert access.official_policy(Checkout(tmp_path, None), None) == "Top\n\n## A\n\n{{component:top}} \\1\n"


def test_every_official_template_is_filled(documents):
    checkout = Checkout.find("tau3", "banking_knowledge", shared("tau3"))
    for name in VARIANTS:
        assert "{{" not in load(documents, name).official_policy(checkout, task_needing("hours"))


def test_the_default_has_the_official_policy_and_schemas(documents):
    access = load(documents)
    policy = access.official_policy(Checkout.find("tau3", "banking_knowledge", shared("tau3")), None)
    digests = json.loads(shared("conformance/wording.json").read_text("utf-8"))
    assert sha256(policy.encode()).hexdigest() == digests["domains"]["banking"]["policy"]
    recorded = json.loads(shared("conformance/banking/tools.json").read_text("utf-8"))["agent"]
    assert [as_recorded(tool) for tool in access.tools] == [t for t in recorded if t["name"] in ("KB_search", "grep")]
