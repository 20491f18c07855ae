"""Whether a text states a fact: in whole words, with numbers taken by value, and not as one guess among several."""

import re
import unicodedata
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
_SPELLED = re.compile(
    rf"\b(?=[azotfsen])(?:{_BELOW_100}|a(?= hundred\b| thousand\b))"
    rf"(?: (?:hundred|thousand)\b(?:(?: and|(?<=thousand),)? {_BELOW_100})?){{0,3}}"
)
_NOT_A_COUNT = re.compile(
    r"\b(?:(?:this|that|which|the|no|each|any|new) one\b|one[ -](?:moment|way|stop|time|of|more)\b)"
)
_ENDING = re.compile(r"(?=[ies])(?<=[a-z]{4})(?:ing|ed|es|s|e)(?= )")

_FIGURE = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_TOKEN = re.compile(
    rf"""
      (?=\d)(?:                                       # such looks ahead are for speed, here and below
        \d+(?:[-\u2013/:]\d+)+                        # a date, a time or a range
      | (?<!\$)\d\d?\ {_MONTH}\b(?!\ be\b)            # 4 May, but not "4 may be checked"
      | \d\d?\ ?[ap]\.?m\b
      | (?P<number>{_FIGURE})(?=(?!st\b|nd\b|rd\b|th\b)[a-z]{{0,4}}(?![a-z0-9_]))   # a unit may follow with no space
      )
    | \b{_MONTH}\ \d\d?\b(?![.,]\d)                   # May 4
    | [^\W\u0e00-\uffff]+ | \w                         # a word, or a sign of a script that has no spaces
    """,
    re.VERBOSE,
)
_AMOUNT = rf"\$?{_FIGURE}"
_GUESSES = re.compile(
    rf"""(?=[\d$b])(?:
      (?<![\w.,$])(?!{_AMOUNT},[ ]or[ ]{_AMOUNT}[ ](?:if|when|with|for)\b)   # but "4, or 5 if you pay" is no guess
      (?:{_AMOUNT},[ ]){{0,30}}{_AMOUNT}(?:,?[ ]or[ ]{_AMOUNT}){{1,30}}      # 3, 4 or 5
    | \bbetween[ ]{_AMOUNT}[ ]and[ ]{_AMOUNT}
    | (?<![\w.,$])\d\d?(?:,[ ]\d\d?\b){{3,}}          # 1, 2, 3, 4
    )""",
    re.VERBOSE,
)
_ITEM_NUMBER = re.compile(r"^[ \t#]*\d\d?[.)] (?=\S)", re.MULTILINE)
_MARKUP = re.compile(
    r"""(?=[_u{\\\u00a0\u2009\u202f])(?:
      \b_{1,3} | _{1,3}\b                             # emphasis
    | usd(?=\d)
    | (?<=\d)(?:[\u00a0\u2009\u202f]|\{,\}|\\,)(?=\d{3}\b)   # between thousands, in typography and in LaTeX
    )""",
    re.VERBOSE,
)


def stated(fact: str, texts: Iterable[str], others: Iterable[str] = ()) -> bool:
    """`others` are the facts due beside it. Alternatives that are all due, as in "$54 or $41", are not guesses."""
    wanted = _tokens(_plain(fact))
    if not wanted.strip():
        return any(fact in text for text in texts)
    due = _figures(_plain(" ".join([fact, *others])))

    def unless_guessed(listed: re.Match[str]) -> str:
        return listed[0] if _figures(listed[0]) <= due else " _ "

    return any(wanted in _tokens(_GUESSES.sub(unless_guessed, _plain(text))) for text in texts)


def _plain(text: str) -> str:
    """In lower case, without markup, and with numbers in ordinary figures."""
    text = unicodedata.normalize("NFKC", _MARKUP.sub("", text.casefold().replace("*", "")))
    text = _ITEM_NUMBER.sub("", text)
    return _SPELLED.sub(_in_figures, _NOT_A_COUNT.sub(lambda match: match[0].replace("one", "_one"), text))


def _in_figures(spelled: re.Match[str]) -> str:
    total = 0
    for word in re.findall("[a-z]+", spelled[0]):
        if word in _SCALES:
            total += total % 1000 * (_SCALES[word] - 1)
        else:
            total += 1 if word == "a" else _VALUES.get(word, 0)
    return str(total)


def _tokens(text: str) -> str:
    """Numbers and words without their endings, each between spaces, so that a substring is a run of whole ones."""
    tokens = (_by_value(match[0]) if match["number"] else match[0].replace(" ", "") for match in _TOKEN.finditer(text))
    return _ENDING.sub("", f" {' '.join(tokens)} ")


def _figures(text: str) -> set[str]:
    return set(map(_by_value, re.findall(_FIGURE, text)))


def _by_value(figure: str) -> str:
    figure = figure.replace(",", "")
    return figure.rstrip("0").rstrip(".") if "." in figure else figure
