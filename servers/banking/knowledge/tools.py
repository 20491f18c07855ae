"""The tools through which an agent searches. Each runs in a worker thread, so that it holds up no other episode."""

from dataclasses import replace

from servers.banking.knowledge.documents import Search, listing
from servers.banking.knowledge.shell import Shell
from servers.banking.knowledge.variants import MAX_RESULTS
from servers.core import Refusal, Tool, World, tool
from servers.core.tools import ToolText

MAX_QUERY_BYTES = 8_000
"""A token is a byte at least, so any query fits the 8,192 tokens of the usual embedding models."""
MAX_PATTERN_BYTES = 1_000
"""`regex` takes seconds to prepare a much longer literal, and cannot be interrupted meanwhile."""
MAX_COMMAND_BYTES = 100_000

BY_WORDS = "by the words that they share with the query (BM25)"
BY_MEANING = "by closeness in meaning to the query (embeddings)"


def search_tool(search: Search, ranking: str, top_k: int) -> Tool:
    def function(world: World, query: str) -> str:
        return _results(search, query, top_k)

    return Tool("KB_search", function, "read", mutates=False, slow=True, reworded=_search_text(ranking))


def sized_search_tool(name: str, search: Search, ranking: str, top_k: int) -> Tool:
    def function(world: World, query: str, k: int = 10) -> str:
        if not isinstance(k, int | float) or k < 1:
            raise Refusal("k must be a number, 1 or more.")
        return _results(search, query, int(min(k, top_k if world.keeps("k_capped") else MAX_RESULTS)))

    return Tool(name, function, "read", mutates=False, slow=True, reworded=_search_text(ranking))


def grep_tool(search: Search, top_k: int) -> Tool:
    @tool("read", slow=True)
    def grep(world: World, pattern: str) -> str:
        """Find the knowledge base's documents that match a regular expression, in full, most matches first.

        Args:
            pattern: A regular expression in Python's syntax, or plain text, such as 'wire (fee|limit)'.
        """
        pattern = _text(pattern, MAX_PATTERN_BYTES)
        return _results(search, pattern, top_k, nothing=f"No matches found for pattern: {pattern}")

    return grep


def shell_tool(run: Shell, writable: bool) -> Tool:
    @tool("read", slow=True)
    def shell(world: World, command: str) -> str:
        return run(world, _text(command, MAX_COMMAND_BYTES))

    files = "Files that you write or change are kept for this conversation." if writable else "The files are read-only."
    description = f"Run a shell command in the knowledge base's folder, where INDEX.md lists the documents. {files}"
    parameters = {"command": "A bash command with relative paths, such as 'grep -il overdraft *.md'."}
    return replace(shell, reworded=ToolText(description, parameters), writes_files=writable)


def _search_text(ranking: str) -> ToolText:
    description = f"Search the knowledge base. Documents come back in full, ranked {ranking}."
    return ToolText(description, {"query": "What to look for.", "k": "How many documents to return."})


def _results(search: Search, query: str, most: int, nothing: str = "No relevant documents found.") -> str:
    query = _text(query, MAX_QUERY_BYTES)
    return listing(search(query, most) if query.strip() else []) or nothing


def _text(argument: object, limit: int) -> str:
    """Official suites hand arguments over unchecked, and JSON can hold half a character."""
    if not isinstance(argument, str):
        raise Refusal(f"Expected text, not {type(argument).__name__}.")
    data = argument.encode(errors="replace")
    if len(data) > limit:
        raise Refusal(f"The text is too long: {len(data)} bytes, where the limit is {limit}.")
    return data.decode()
