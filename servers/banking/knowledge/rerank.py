"""A language model's second opinion on the hits of a search."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from servers.banking.knowledge.documents import Document, Hit, Search, best
from servers.core.suite import Models

_AT_ONCE = 10
_RATING = re.compile(r"-?\d+(?:\.\d+)?")
_PROMPT = """\
How well does the document answer the query? Reply with one number alone, from 0 (unrelated) to 10 (answers it fully).

<query>
{query}
</query>
<document>
{content}
</document>"""


def reranked(search: Search, models: Models, model: str, api_base: str | None, min_score: float) -> Search:
    """Tries the model at once. A hit's score becomes its rating; a low or unreadable rating drops it."""

    def rate(query: str, document: Document) -> float | None:
        prompt = _PROMPT.format(query=query, content=document.content)
        number = _RATING.search(models.complete(model, prompt, api_base=api_base, reasoning_effort="low"))
        return float(number[0]) if number else None

    def search_and_rate(query: str, most: int) -> list[Hit]:
        found = [hit.document for hit in search(query, most)]
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            ratings = [pool.submit(copy_context().run, rate, query, document) for document in found]  # to be metered
        rated = zip(found, (rating.result() for rating in ratings), strict=True)
        return best(
            (Hit(doc, rating) for doc, rating in rated if rating is not None and min_score <= rating <= 10), most
        )

    rate("ready?", Document("", "", "Ready."))
    return search_and_rate
