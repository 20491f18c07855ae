"""What one variant gives an agent: its tools, and what its policy says about the knowledge base."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NoReturn

from servers.banking.knowledge import tools
from servers.banking.knowledge.bm25 import bm25_search
from servers.banking.knowledge.dense import Embedder, dense_search
from servers.banking.knowledge.documents import Document, Search, in_full
from servers.banking.knowledge.patterns import pattern_search
from servers.banking.knowledge.rerank import reranked
from servers.banking.knowledge.shell import shell_over
from servers.banking.knowledge.variants import ALIASES, DEFAULT, VARIANTS, Settings, Variant
from servers.core import InputError, Refusal, SuiteOptions, Task, Tool
from servers.core.errors import unknown
from servers.core.suite import Models
from servers.core.suites.official.checkout import Checkout

_COMPONENT = re.compile(r"\{\{component:(\w+)\}\}")
_PLACEHOLDER = re.compile(r"\{\{(full_knowledge_base|required_documents|all_tools_dense_instructions)\}\}")


@dataclass(frozen=True)
class Retrieval:
    name: str
    tools: list[Tool]
    documents: Sequence[Document]
    embedding_model: str | None

    def official_policy(self, checkout: Checkout, task: Task | None) -> str:
        """The variant's template in the user's copy of the official data, filled in."""
        template = checkout.text(f"prompts/{VARIANTS[self.name].template}.md")
        template = _COMPONENT.sub(lambda found: checkout.text(f"prompts/components/{found[1]}.md"), template)
        fillings = {
            "full_knowledge_base": lambda: in_full(self.documents),
            "required_documents": lambda: self._required(task),
            "all_tools_dense_instructions": lambda: f"This tool searches by meaning, with `{self.embedding_model}`.",
        }
        return _PLACEHOLDER.sub(lambda found: fillings[found[1]](), template)

    def guide(self, task: Task | None) -> str:
        """A section for a policy of our own."""
        shows = VARIANTS[self.name].shows
        if shows == "all":
            body = f"These are all of the bank's documents.\n\n{in_full(self.documents)}"
        elif shows == "required":
            body = f"These are the bank's documents that bear on this conversation.\n\n{self._required(task)}"
        elif self.tools:
            body = "The bank's products, rules and procedures are in its documents. Look them up before you act.\n"
            body += "".join(f"\n- `{tool.name}`: {tool.text.description}" for tool in self.tools)
        else:
            body = "You have no access to the bank's documents. Say so when you do not know a rule; do not guess."
        return f"## Knowledge base\n\n{body}\n"

    def _required(self, task: Task | None) -> str:
        if not (task and task.required_documents):
            return "(No documents are provided for this task.)"
        known = {doc.title: doc for doc in self.documents} | {doc.id: doc for doc in self.documents}
        for name in task.required_documents:
            if name not in known:
                raise InputError(f"task {task.id!r}: {unknown('document', name, known)}")
        return in_full(known[name] for name in task.required_documents)


def retrieval(documents: Sequence[Document], options: SuiteOptions) -> Retrieval:
    """The variant that the options name. A model or sandbox that it needs is tried now, before any episode."""
    name = options.variant or DEFAULT
    name = ALIASES.get(name, name)
    if name not in VARIANTS:
        raise unknown("retrieval configuration", name, VARIANTS)
    variant, settings = VARIANTS[name], Settings.parse(options.settings)
    model = variant.embedding_model and (settings.embedding_model or variant.embedding_model)
    try:
        return Retrieval(name, list(_tools(tuple(documents), variant, settings, model, options)), documents, model)
    except ConnectionError as error:
        raise InputError(f"{name} needs a model that cannot be used ({DEFAULT} needs none): {error}") from None


def _tools(
    documents: tuple[Document, ...], variant: Variant, settings: Settings, model: str | None, options: SuiteOptions
) -> Iterator[Tool]:
    live = not options.grading_only

    def dense(model: str) -> Search:
        if not live:
            return _not_for_grading
        return dense_search(documents, Embedder(_models(options), model, settings.embedding_api_base))

    if variant.bm25 and model:
        yield tools.sized_search_tool("KB_search_bm25", bm25_search(documents), tools.BY_WORDS, settings.top_k)
        yield tools.sized_search_tool("KB_search_dense", dense(model), tools.BY_MEANING, settings.top_k)
    elif variant.bm25 or model:
        search = dense(model) if model else bm25_search(documents)
        if variant.reranker and live:
            search = reranked(
                search,
                _models(options),
                settings.reranker_model,
                settings.reranker_api_base,
                settings.reranker_min_score,
            )
        yield tools.search_tool(search, tools.BY_MEANING if model else tools.BY_WORDS, settings.top_k)
    if variant.grep:
        yield tools.grep_tool(pattern_search(documents, settings.case_sensitive), settings.grep_top_k)
    if variant.shell:
        writable = variant.shell == "write"
        shell = shell_over(documents, writable, settings.shell_timeout) if live else _not_for_grading
        yield tools.shell_tool(shell, writable)


def _models(options: SuiteOptions) -> Models:
    if options.models is None:
        raise InputError(f"{options.variant} needs a model, and a server on its own has none; use `evaluator serve`")
    return options.models


def _not_for_grading(*arguments: object) -> NoReturn:
    raise Refusal("This tool does not run while grading.")
