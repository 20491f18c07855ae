"""The retrieval configurations by name, and the settings that a run may give them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from servers.core.errors import unknown, validating

DEFAULT = "bm25_grep"
ALIASES = {"AllTools": "alltools"}
EMBEDDING_MODELS = {"openai": "openai/text-embedding-3-large", "qwen": "openrouter/qwen/qwen3-embedding-8b"}
MAX_RESULTS = 1000


@dataclass(frozen=True)
class Variant:
    template: str
    """The official policy's file in `prompts/`, without `.md`."""
    shows: Literal["all", "required"] | None = None
    """The documents that stand in the policy."""
    bm25: bool = False
    embedding_model: str | None = None
    reranker: bool = False
    grep: bool = False
    shell: Literal["read", "write"] | None = None


def _with_grep_and_reranker(name: str, family: str, embedding_model: str | None = None) -> dict[str, Variant]:
    plain = Variant(f"classic_rag_{family}_no_grep", bm25=not embedding_model, embedding_model=embedding_model)
    with_grep = replace(plain, template=f"classic_rag_{family}", grep=True)
    return {
        name: plain,
        f"{name}_grep": with_grep,
        f"{name}_reranker": replace(plain, reranker=True),
        f"{name}_reranker_grep": replace(with_grep, reranker=True),
    }


VARIANTS = {
    "no_knowledge": Variant("no_knowledge"),
    "full_kb": Variant("full_kb", shows="all"),
    "golden_retrieval": Variant("required_docs", shows="required"),
    "grep_only": Variant("grep_only", grep=True),
    **_with_grep_and_reranker("bm25", "bm25"),
    **_with_grep_and_reranker("openai_embeddings", "openai", EMBEDDING_MODELS["openai"]),
    **_with_grep_and_reranker("qwen_embeddings", "qwen", EMBEDDING_MODELS["qwen"]),
    "terminal_use": Variant("agentic_search", shell="read"),
    "terminal_use_write": Variant("agentic_search_write", shell="write"),
    "alltools": Variant("all_tools", bm25=True, embedding_model=EMBEDDING_MODELS["openai"], shell="read"),
    "alltools-qwen": Variant("all_tools", bm25=True, embedding_model=EMBEDDING_MODELS["qwen"], shell="read"),
}

Count = Annotated[int, Field(ge=1, le=MAX_RESULTS)]
ModelName = Annotated[str, Field(min_length=1)]
Address = Annotated[str, Field(pattern=r"^https?://[^\s@?#]+$")]
"""Settings are saved with the results, so an address has no room for a password or a key."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)

    top_k: Count = 10
    grep_top_k: Count = 10
    case_sensitive: bool = False
    embedding_model: ModelName | None = None
    """In place of the variant's own."""
    embedding_api_base: Address | None = None
    reranker_model: ModelName = "openai/gpt-5.2"
    reranker_api_base: Address | None = None
    reranker_min_score: float = Field(default=5, ge=0, le=10)
    shell_timeout: float = Field(default=10, gt=0, le=300)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Settings":
        for name in given:
            if name not in cls.model_fields:
                raise unknown("retrieval setting", name, cls.model_fields)
        with validating("retrieval setting "):
            return cls.model_validate(dict(given))
