import re

import pytest

from client.models import model

_ALWAYS_LITELLM = re.compile(
    "anthropic|claude|azure|bedrock|gemini|groq|ollama|responses|openrouter|deepseek|fireworks"
)


@pytest.fixture(params=["direct", pytest.param("litellm", marks=pytest.mark.slow)])
def either_path(request, monkeypatch):
    """Runs a test with the direct path for servers that can take it, and again with litellm for all."""
    if request.param == "litellm":
        monkeypatch.setattr(model, "named_server", lambda name, arguments: None)


def pytest_collection_modifyitems(items):
    """A test of a provider that only litellm reaches would be the same both times."""
    items[:] = [item for item in items if not (_is_direct(item) and _ALWAYS_LITELLM.search(item.name))]


def _is_direct(item):
    return hasattr(item, "callspec") and item.callspec.params.get("either_path") == "direct"
