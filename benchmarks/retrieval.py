"""How many of each banking task's required documents the searches find.

Run it from the repository's root: python -m benchmarks.retrieval [DATA] [--per-task]
With DATA it tries BM25 and dense search on the official suite, and without it BM25 on our own suites.
"""

import os
from argparse import ArgumentParser
from pathlib import Path
from statistics import fmean

from client.models.tool_models import ToolModels
from servers.banking import DOMAIN
from servers.banking.builtin import library as builtin
from servers.banking.hard import library as hard
from servers.banking.knowledge import Document
from servers.banking.knowledge.bm25 import bm25_search
from servers.banking.knowledge.dense import Embedder, dense_search
from servers.core import InputError, Task, load_suite
from servers.core.suites.official.checkout import Checkout
from tests.support.embeddings import MINILM, endpoint, minilm

TOP = 10


def recall(search, queries, task):
    """The share of the task's required documents that any of the queries returns."""
    found = {hit.document.id for query in queries for hit in search(query, TOP)}
    return fmean(required in found for required in task.required_documents)


def measure(documents, tasks, searches):
    """Each task's recall, by search and way of asking."""
    titles = {document.id: document.title for document in documents}
    ways = {
        "scenario": lambda task: [str(task.user_scenario.instructions)],
        "paragraphs": lambda task: [
            part for part in str(task.user_scenario.instructions).split("\n\n") if part.strip()
        ],
        "titles": lambda task: [titles[required] for required in task.required_documents],
    }
    return {
        f"{name}, {way}": [recall(search, queries(task), task) for task in tasks]
        for way, queries in ways.items()
        for name, search in searches.items()
    }


def print_table(*rows):
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print()


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="a checkout of tau2-bench, or its banking_knowledge folder")
    parser.add_argument("--per-task", action="store_true", help="also print each task's recall")
    args = parser.parse_args()
    if args.data is None:
        for name, library in (("builtin", builtin), ("hard", hard)):
            documents = tuple(library.documents())
            print(f"{name}: ", end="")
            report(documents, load_suite(DOMAIN, name).tasks, {"BM25": bm25_search(documents)}, args.per_task)
        return
    try:
        checkout = Checkout.find("tau3", "banking_knowledge", args.data)
        documents = tuple(Document(**fields) for fields in checkout.json_files("documents"))
        tasks = [Task.model_validate(fields) for fields in checkout.json_files("tasks", "task_*.json")]
    except InputError as error:
        parser.error(str(error))
    tasks = [task for task in tasks if task.required_documents]

    os.environ["OPENAI_API_KEY"] = "unused"
    with endpoint(minilm()) as server:
        dense = dense_search(documents, Embedder(ToolModels(), f"openai/{MINILM}", server.url))
        report(documents, tasks, {"BM25": bm25_search(documents), "dense": dense}, args.per_task)


def report(documents, tasks, searches, per_task):
    recalls = measure(documents, tasks, searches)
    required = fmean(len(task.required_documents) for task in tasks)
    print(f"{len(documents)} documents; {len(tasks)} tasks, which require {required:.1f} on average\n")
    summary = ([name, fmean(values), values.count(1)] for name, values in recalls.items())
    print_table(["Search, queries", "Mean recall", "Tasks with all found"], *summary)
    if per_task:
        print_table(["Task", *recalls], *zip((task.id for task in tasks), *recalls.values(), strict=True))


if __name__ == "__main__":
    main()
