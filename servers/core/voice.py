"""A scenario words a request once, in the customer's voice. A simulated user is told it in the second person."""

import re

_YOU = {
    "I am": "you are",
    "I was": "you were",
    "I": "you",
    "me": "you",
    "my": "your",
    "My": "your",
    "myself": "yourself",
}
_FIRST_PERSON = re.compile(rf"\b({'|'.join(_YOU)})\b")


def second_person(text: str) -> str:
    text = _FIRST_PERSON.sub(lambda found: _YOU[found[0]], text)
    return re.sub(r"(^|\. )you", r"\1You", text)
