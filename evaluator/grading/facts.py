"""Whether a text states a fact: in whole words, with numbers taken by value, and not as one guess among several."""

import re
from collections.abc import Iterable

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000}
_WORD = "|".join(sorted(_VALUES, key=len, reverse=True))
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS.split())})[ -](?:{'|'.join(_SMALL.split()[1:10])})\b|(?:{_WORD})\b)"
_SPELLED = re.compile(rf"\b(?=[zotfsen]){_BELOW_100}(?: (?:hundred|thousand)\b(?:(?: and)? {_BELOW_100})?){{0,3}}")
_NOT_A_COUNT = re.compile(
    r"\b(?:(?:this|that|which|the|no|each|any|new) one\b|one[ -](?:moment|way|stop|time|of|more)\b)"
)
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ing|ed|es|s|e)(?= )")

_FIGURE = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_TOKEN = re.compile(
    rf"""
      \d+(?:[-/:]\d+)+                                # a date, a time or a range
    | \b{_MONTH}\ \d\d?\b                             # a day of the year
    | (?P<number>{_FIGURE})(?=(?!st\b|nd\b|rd\b|th\b)[a-z]{{0,4}}(?![a-z0-9_]))   # a unit may follow with no space
    | [^\W\u0e00-\uffff]+ | \w                         # a word, or a sign of a script that has no spaces
    """,
    re.VERBOSE,
)
_NOT_STATEMENTS = re.compile(
    rf"""
      ^[ \t#]*\d\d?[.)][ ](?=\S)                      # the number of an item in a list
    | (?<![\w.,])(?:\$?{_FIGURE},[ ]){{0,30}}\$?{_FIGURE},?[ ]or[ ]\$?{_FIGURE}   # 3, 4 or 5
    | \bbetween[ ]\$?{_FIGURE}[ ]and[ ]\$?{_FIGURE}
    | (?<![\w.,$])\d\d?(?:,[ ]\d\d?\b){{3,}}          # 1, 2, 3, 4
    """,
    re.VERBOSE | re.MULTILINE,
)


def stated(fact: str, texts: Iterable[str]) -> bool:
    wanted = _tokens(_plain(fact))
    if not wanted.strip():
        return any(fact in text for text in texts)
    is_hedged = bool(_NOT_STATEMENTS.search(_plain(fact)))
    return any(
        wanted in _tokens(text if is_hedged else _NOT_STATEMENTS.sub(" _ ", text)) for text in map(_plain, texts)
    )


def _plain(text: str) -> str:
    """In lower case, without Markdown's emphasis, and with numbers in figures."""
    text = text.casefold().replace("*", "").replace("__", "")
    return _SPELLED.sub(_in_figures, _NOT_A_COUNT.sub(lambda match: match[0].replace("one", "_one"), text))


def _in_figures(spelled: re.Match[str]) -> str:
    total = 0
    for word in re.split("[ -]", spelled[0]):
        if word in _SCALES:
            total += total % 1000 * (_SCALES[word] - 1)
        else:
            total += _VALUES.get(word, 0)
    return str(total)


def _tokens(text: str) -> str:
    """Numbers and words without their endings, each between spaces, so that a substring is a run of whole ones."""
    tokens = (_by_value(match[0]) if match["number"] else match[0].replace(" ", "") for match in _TOKEN.finditer(text))
    return _ENDING.sub("", f" {' '.join(tokens)} ")


def _by_value(figure: str) -> str:
    figure = figure.replace(",", "")
    return figure.rstrip("0").rstrip(".") if "." in figure else figure
