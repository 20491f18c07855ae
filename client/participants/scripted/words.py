"""Reduces a text to the ideas in it, so that two wordings of one thing compare equal."""

import re
from collections.abc import Sequence

_SYNONYMS = {  # the first that fits wins, so a phrase stands above the words in it
    "reboot": r"(?:turn|switch|power)\w*(?= (?:your|the) (?:phone|device) off| off (?:your|the) (?:phone|device)(?!'))"
    r"|restart\w*|power.cycl\w+",
    "reseat": r"re-?seat\w*|re-?insert\w*|(?:tak|pop)\w*(?= (?:\w+ ){0,3}out\b)|remov\w+(?= (?:\w+ )?sim)|eject\w*",
    "reset": r"restor(?:e|ing)(?=.*(?:default|apn))",
    "disconnect": r"(?:drop|kill|end|stop|quit|close)(?= (?:the|your) vpn)",
    "switch": r"shut(?:ting)?",
    "send": r"e-?mail(?= you\b)",
    "email": r"e-?mail(?: address)?",
    "zip": r"(?:zip|post(?:al)?) ?code",
    "birth": r"dates? of birth|birth ?(?:date|day)s?|dob|born",
    "telephone": r"(?:phone|mobile|cell|contact|telephone) number"
    r"|(?<=your )number(?! of)|number(?= (?:that )?you(?:'re| are) calling (?:from|on))"
    r"|(?:(?<=[,:/] )|(?<=or )|(?<=and )|^)(?:phone|mobile)(?=[,.?)]| or | and |$)",
    "user id": r"user ?name|(?:customer|member|client|login|profile) (?:id|number)",
    "reservation id": r"confirmation (?:number|code)|record locator|pnr",
    "reservation": r"bookings?",
    "method": r"(?:payment|refund) (?:method|option|details|information)s?|(?:form|method|means) of payment"
    r"|how (?:\w+ ){1,4}pay(?:ing)?|where (?:\w+ ){1,5}(?:refund\w*|money)"
    r"|pay(?:ing)? (?:with|by)|(?:original|same) (?:payment|card)|visa|mastercard|amex|paypal|gift card",
    "method card": r"(?:which|what) (?:of your )?(?:credit )?cards?(?! number)"
    r"|the card(?= to (?:be )?(?:charge|use|refund))",
    "card": r"credit cards?",
    "cvv": r"cvc|security code",
    "expiration": r"expir\w+",
    "possession": r"(?:still )?have (?:the|your) (?:\w+ )?card|with you",
    "4": r"four",
    "contact": r"reach(?:ed)? out|in touch|spoken (?:to|with)",
    "merchant": r"sellers?|retailers?|vendors?",
    "notice": r"discover(?:ed)?(?= (?:it|th))|spot(?:ted)?",
    "purchase": r"transactions?",
    "amount": r"how (?:much|many)|number of|quantity",
    "id": r"numbers?|codes?|references?|identifiers?|ids",
    "name": r"surname",
    "reason": r"why|cause|by mistake|no longer needed",
    "passenger": r"travell?ers?|who(?:'s| is| are| will| else)(?: \w+){0,3} (?:fly|travel|go|com)\w*"
    r"|whose names?"
    r"|(?:you the one|just you|only you) (?:flying|travell?ing)|(?:just|only) for you\w*|for (?:yourself|someone else)"
    r"|^is (?:it|this|the)(?: \w+)? for you",
    "date": r"(?:what|which) day|^when(?! was)",
    "cabin": r"(?:cabin|fare|travel) class|class",
    "airport": r"origin|destination(?! account)|(?:flying|departing|leaving) (?:from|to)",
    "item": r"products?",
    "bag": r"(?:checked )?(?:bags?|baggages?|luggage|suitcases?)",
    "insurance": r"(?:travel|trip) (?:insurance|protection)",
    "location": r"where (?:are you|you are)|abroad|overseas|outside (?:your|the) (?:home|usual)"
    r"|country|located|(?:are you|you are) (?:\w+ )?travell?ing",
    "bill": r"invoices?",
    "exchange": r"swap\w*|replac\w+",
    "cancel": r"cancell\w+",
    "change": r"modif\w+|updat\w+|mov(?:e|ing)|reschedul\w+",
    "compensation": r"certificates?|vouchers?",
    "pay": r"payments?|paid|accept(?:ed|ing)?|approv(?:ed?|ing)|settl(?:ed?|ing)(?! the sim)",
    "dismiss": r"clear(?:ing)?|mark(?:ing)?(?= (?:\w+ ){1,3}read)",
    "notification": r"inbox|alerts?",
    "refer": r"referrals?",
    "device": r"phone|handset",
    "airplane": r"(?:air|aero)?plane mode|flight mode",
    "roaming": r"data roaming",
    "saver": r"data.sav(?:er|ing)(?: mode)?|low data mode",
    "data": r"(?:mobile|cellular) data|gb|gigabytes?",
    "vowifi": r"wi.?fi.call(?:ing|s)?",
    "wifi": r"wi.?fi",
    "apn": r"access point(?: names?)?",
    "mms": r"(?:picture|photo|multimedia) messag\w+|(?:picture|photo)s?",
    "preference": r"preferred(?: network)?(?: mode| type)?|network mode(?: preference)?",
    "signal": r"status bar|reception|(?<!customer )service|bars|icons?|make (?:\w+ ){0,3}calls?",
    "speed": r"speed ?test|internet|brows\w+|web ?(?:site|page)s?|slow|fast(?:er)?",
}
_SYNONYM = re.compile(r"\b(?:" + "|".join(f"({pattern})" for pattern in _SYNONYMS.values()) + r")\b")
_IDEAS = list(_SYNONYMS)
_EMPTY = re.compile(
    r"a|about|again|all|also|am|an|and|any|anything|are|as|at|back|be|been|but|by|can|could|d|do|does|for|from|get|has"
    r"|have|how|i|if|in|is|it|its|just|know|let|like|ll|m|make|me|much|my|need|new|no|not|now|of|off|on|one|or|please"
    r"|re|s|should|so|t|that|the|their|them|then|there|these|this|to|ve|want|was|we|what|whether|which|will|with|would"
    r"|you|your"
)
_CLAUSE = re.compile(
    r"(?<=[,;.!?)] )|(?= \(| - | (?:and|but|so|while|except|instead of|rather than|without) "
    r"| (?:that never|with no|at no|for no) )"
)
_DENIAL = re.compile(
    r"(?i)n't\b|\$0(?![.\d]*[1-9])"
    r"|\b(?:no(?! more| longer need)|not|never|cannot|except|excluding|without|instead of|rather than"
    r"|none|false|declined|(?<!to )keep(?:ing)?|kept|stay(?:s|ing)?|remains?|unchanged"
    r"|sold out|out of stock|unavailable)\b"
)


def ideas(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order, with one word for each set of synonyms."""
    text = _SYNONYM.sub(lambda found: _IDEAS[(found.lastindex or 1) - 1], text.lower().replace("_", " "))
    return [_stem(word) for word in re.findall(r"[^\W_]+", text) if not _EMPTY.fullmatch(word)]


def affirmed(text: str) -> str:
    """The text without the clauses that deny something, or leave it as it is."""
    return "".join(clause for clause in _CLAUSE.split(text) if not _DENIAL.search(clause))


def sentences_of(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text)


def mentions(phrases: Sequence[str], text: str) -> bool:
    return bool(phrases and pattern(*map(re.escape, phrases)).search(text))


def pattern(*choices: str) -> re.Pattern[str]:
    """Any of these, as whole words in any case."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(choices)})(?!\w)", re.IGNORECASE)


def _stem(word: str) -> str:
    stem = re.sub(r"(?<=\w{3})(?:ing|ed|(?<![su])s)$", "", word)
    return re.sub(r"(?<=\w{3})e$|(?<=([lnpt]))\1$", "", stem)
