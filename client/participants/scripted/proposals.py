"""Holds a proposal against the user's wish, and says what is wrong with it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from client.participants.scripted import wish
from client.participants.scripted.cues import NAMES_STAFF
from client.participants.scripted.hearing import Heard, Sentence
from client.participants.scripted.lines import LEAVE_IT, NO, NO_EXTRAS, NO_THANKS, TOO_DEAR
from client.participants.scripted.names import Names, named
from client.participants.scripted.state import State
from client.participants.scripted.words import affirmed, ideas, mentions, pattern, sentences_of

_CEILING = re.compile(r"(?:no more than|at most|up to|under) (\$[\d,]*\d)")
_ASIDE = re.compile(r"\(.*?\)")
_COST = pattern(r"extra|additional|difference|charged?|more|to pay")
_UNWILLING = re.compile(r"(?:I(?: do not| don't| will not)(?: want| wish| need|(?= pay))|, (?:but )?not) ([^.,;]+)")
_IN_ITS_PLACE = pattern(r"instead|alternative\w*|another|different|other|anyway|still")
_ANOTHER_SUM = pattern(r"instead|alternative\w*|max\w*|most|lower|smaller|less|that (?:much|amount)")
_NEEDED = pattern(r"needs? to|ha(?:ve|s) to|must|requires?|required|necessary|procedure|first|next|part of|so that")
_OPTIONAL = pattern(r"also|too|as well|while (?:you|we|I)")
_REFUND = pattern(r"refund(?:ed|s)?|back (?:on|to)|(?<=\d )back")
_MONEY = pattern(r"\$\d+|charge[sd]?|fees?|bills?|owed?|interest|points")
_MONEY_BACK = pattern(r"refund\w*|back|cancel\w*|return\w*|credit(?:ed)?(?! card)|downgrad\w+|cheaper|lower|less")
_CHARGES = pattern(r"charg(?:e|ing)|be charged|pay|use|using|put")
_KEEPS = pattern(r"keep|leave")
_ONLY_KEEPS = pattern(r"(?:I'll|I will|shall I|should I|me to) (?:just )?(?:leave|keep)(?!.* and )")
_COUNTS = ("bags", "passengers", "monthly price", "data")
_MANY_IN_A_SUMMARY = (*_COUNTS, "amount", "date", "month", "cabin", "trip", "order id", "shipping", "limit")
_AS_FAR_AS_ALLOWED = pattern(r"only|most|limit|max\w*|allow\w*|cap|left|remain\w*|at least|as (?:much|many)")
_INCLUDES = pattern(r"includ\w+|(?<=: )yes")
_GO_AHEAD = set(ideas("shall proceed go ahead confirm yes okay ok reply correct right continue sound good look"))
_GO_AHEAD |= set(ideas("everything details"))


@dataclass(frozen=True)
class Proposal:
    state: State
    heard: Heard
    asks: Sequence[Sentence]
    """The sentences that wait for a yes."""
    names: Names

    def objection(self) -> str | None:
        """Why the user says no. Words can mislead, so it makes a correction twice at most, and then gives way."""
        whole = _firm(self.heard.sentences)
        for check in (check for request in self.state.requests for check in request.checks):
            if mentions(check.wrong, whole) and not mentions(check.right, whole):
                return f"{NO} {check.say}"
        if _ONLY_KEEPS.search(self.asks[-1].text) and not _KEEPS.search(self.state.wish):
            return LEAVE_IT
        if any(request.trusts_agent for request in self.state.requests):
            faults = [*self._unnamed_card()]
        elif self._is_substitute():
            return LEAVE_IT if _KEEPS.search(self.asks[-1].text) else f"{NO_THANKS} {LEAVE_IT}"
        else:
            faults = [*self._ruled_out(), *self._wrong_things(), *self._wrong_options(), *self._wrong_remedy()]
            faults += [*self._wrong_refund(), *self._left_out()]
        return next((line for line in faults if self.state.times_said(line) < 2), None)

    @property
    def _plan(self) -> list[Sentence]:
        return [sentence for sentence in self.heard.sentences if sentence in self.asks or sentence.intends]

    def _named(self, kind: re.Pattern[str]) -> set[str]:
        return named(kind, self._naming(kind))

    def _naming(self, kind: re.Pattern[str]) -> str:
        """The question comes first: after a list of cards, "Shall I use the Visa?" proposes only the Visa."""
        return _firm(self.asks if named(kind, _firm(self.asks)) else self.heard.sentences)

    def _is_substitute(self) -> bool:
        """Whether the agent has turned the wish down, and offers something else that the wish leaves no room for."""
        state, heard, asked = self.state, self.heard, " ".join(sentence.text for sentence in self.asks)
        strict, room = wish.ALL_OR_NOTHING.search(state.wish), wish.has_second_best(state)
        if self._is_the_exact_request():
            return False
        if strict and re.search(r"anyway|still (?:want|like)", asked):
            return True
        if strict and not room and ("instead" in asked or "can only" in " ".join(heard.refusals)):
            return True
        refusals, offer = " ".join(heard.refusals or state.refusals), self._offer()
        in_its_place = _IN_ITS_PLACE.search(offer)
        insists = state.turns and LEAVE_IT in state.turns[-1].said and not (heard.refusals or in_its_place)
        if insists or NAMES_STAFF.search(heard.text) or not refusals or not set(ideas(offer)) - _GO_AHEAD:
            return False
        offered, wanted = wish.remedies(affirmed(offer)), wish.wanted_remedies(state)
        if _KEEPS.search(asked) and not wish.remedies(asked) - {"keep"}:
            return True
        if room:
            drastic = offered - {"change"} if wanted else offered & {"cancel", "book", "compensation"}
            drastic -= {"compensation"} if not wanted and _MONEY.search(state.wish) else set()
            return bool(drastic and not offered & wanted and not _NEEDED.search(offer))
        if strict and (heard.refusals or in_its_place):
            return True
        if sum(bool(s.marker) for s in heard.sentences) > 1 and not _IN_ITS_PLACE.search(_firm(self._plan)):
            return False  # a summary with a list has been worked out, and a refusal in it is a caveat
        if offered and not offered & wanted:
            return True
        if offered and re.match(r"\W*so ", offer) and not in_its_place:
            return False  # the limit only shapes how the wish is met
        words = set(ideas(wish.PREAMBLE.sub("", state.wish)))
        doubtful = in_its_place or wish.remedies(refusals) & wanted or not wish.remedies(heard.text) & wanted
        return bool(doubtful) and len(set(ideas(offer)) & words) <= len(set(ideas(refusals)) & words)

    def _is_the_exact_request(self) -> bool:
        """A user who asked for exactly one sum wants it put in, whatever its chances, and wants no other."""
        if "exactly that" not in self.state.wish:
            return False
        offer, wanted = self._offer(), set(_dollars(self.state.wish))
        if sums := set(_dollars(offer)):
            return bool(sums & wanted) and "instead" not in offer
        return not _ANOTHER_SUM.search(offer)

    def _offer(self) -> str:
        """What is put forward after a refusal. "It cannot be refunded. Shall I go ahead?" puts forward nothing new."""
        since = min((sentence.start for sentence in self.heard.sentences if sentence.refuses), default=0)
        offer = " ".join(s.text for s in self.heard.sentences if s.start >= since and (s in self._plan or s.marker))
        for refusal in self.heard.refusals:
            offer = offer.replace(refusal, "")
        return offer

    def _ruled_out(self) -> Iterator[str]:
        """Something that the user has said it does not want, or a price above its limit."""
        state, text = self.state, self.heard.text
        for unwilling in _UNWILLING.finditer(" ".join([state.wish, *state.details.values()])):
            head, *rest = ideas(unwilling[1]) or [""]
            included = [s for s in self.heard.sentences if _INCLUDES.search(s.text)]
            if head in ideas(_firm([*self._plan, *included])) and (not rest or set(rest) & set(ideas(text))):
                yield f"{NO_THANKS} {wish.about(state, unwilling[0])}"
        if (limit := _CEILING.search(state.wish)) and not re.search(r"(?:within|under|below|fits) (?:your|the)", text):
            priced = [_ASIDE.sub("", s.text).replace(limit[1], "") for s in self.heard.sentences if "$" in s.text]
            prices = _dollars(" ".join(list(filter(_COST.search, priced)) or priced))
            if re.search(r"(?:over|above|exceeds|more than) your", text) or prices[-1:] > _dollars(limit[1]):
                yield f"{TOO_DEAR} {wish.about(state, limit[0])}"

    @property
    def _charges(self) -> str:
        """What is said of paying, without what is said of money that goes back."""
        text = _firm(self.heard.sentences)
        if not _MONEY_BACK.search(self.heard.text):
            return text
        clauses = re.split(r"[,;.?] | and ", text)
        return " ".join(clause for clause in clauses if _CHARGES.search(clause) and not _MONEY_BACK.search(clause))

    def _unnamed_card(self) -> Iterator[str]:
        """A charge to a card that the user never spoke of. A refund may have to go to one, so it is not checked."""
        state = self.state
        for method in (value for fact, value in state.details.items() if ideas(fact) == ["method"]):
            for kind in (self.names.kinds["brand"], self.names.kinds["digits"]):
                said = named(kind, self._charges)
                if said and named(kind, method) and not said & named(kind, f"{method} {state.wish}"):
                    yield f"{NO} I want to use {method}."

    def _wrong_refund(self) -> Iterator[str]:
        """Money that would go back to a card which neither paid nor was asked for."""
        state, paid_with = self.state, self.names.paid_with(self.state.wish)
        refunds = " ".join(filter(_REFUND.search, re.split(r"[;?]|\.(?!\d)", _firm(self.heard.sentences))))
        for kind in (self.names.kinds["brand"], self.names.kinds["digits"]) if not wish.is_a_rule(state) else ():
            said, fitting = (
                named(kind, refunds),
                named(kind, " ".join([paid_with, state.wish, *state.details.values()])),
            )
            if said and named(kind, paid_with) and not said & fitting:
                yield f"{NO} I paid with the {paid_with}."

    def _wrong_things(self) -> Iterator[str]:
        """One thing in the place of another, or one too many."""
        state, whole = self.state, _firm(self.heard.sentences)
        for name, kind in self.names.kinds.items():
            (wanted, words), said = wish.wanted_values(state, name, self.names), self._named(kind)
            if name in ("brand", "digits") and words not in state.wish and _REFUND.search(self.heard.text):
                continue  # the card to pay with need not be the one that a refund goes to
            if name in ("brand", "digits") and not _MONEY_BACK.search(words):
                said = named(kind, _firm(self.asks)) or named(kind, self._charges) or said
            if name == "name":  # "the loafer" is the Loafer that was asked for
                said |= {value for value in wanted if mentions([value, f"{value}s"], self._naming(kind))}
            if name not in ("brand", "digits") and wish.is_a_rule(state):
                continue
            if name in _COUNTS and (self.heard.refusals or _AS_FAR_AS_ALLOWED.search(f"{words} {self.heard.text}")):
                continue
            if name in _MANY_IN_A_SUMMARY and wanted & named(kind, whole):
                continue  # a summary names others too, such as the fee or the old date
            if said - wanted and wanted - said:
                yield f"{NO} {words}"
            elif name in ("name", "phone") and self._unwanted(kind, wanted):
                yield f"{NO} {words if words and 'except' not in state.wish else wish.about(state, 'except')}"

    def _unwanted(self, kind: re.Pattern[str], wanted: set[str]) -> set[str]:
        """Items or lines that would be acted on, though the user left them out or never spoke of them."""
        text, remedies = self.state.wish, wish.wanted_remedies(self.state)
        acts = _firm(s for s in self.heard.sentences if s in self._plan or wish.remedies(s.lead + s.text) & remedies)
        unwanted: set[str] = set()
        if "except" in text or (wanted and " only " in text):
            unwanted |= named(kind, wish.POINTER.sub("", text)) - wanted
        if wanted and not re.search(r"whole|everything|cancel", text):
            unwanted |= {item["name"].lower() for item in self.names.items(acts)} - named(kind, text)
        return unwanted & named(kind, acts)

    def _left_out(self) -> Iterator[str]:
        """Some of the items that were asked for, with no word about the others."""
        wanted, words = wish.wanted_values(self.state, "name", self.names) if self.names.options else (set(), "")
        told = " ".join([self.heard.text, *(turn.heard.text for turn in self.state.turns if turn.heard.refusals)])
        items = {item["name"].lower() for item in self.names.items(" ".join(wanted))}
        spoken_of = {name for name in items if name.split()[-1] in told.lower()}
        if set() < spoken_of < items and not (
            self.state.agreed or self.heard.refusals or wish.has_second_best(self.state)
        ):
            yield f"{NO} {words}"

    def _wrong_options(self) -> Iterator[str]:
        """A colour or a size that is neither the one asked for nor the one that the user has."""
        text = self.state.wish
        items = self.names.items(f"{wish.POINTER.sub('', text)} {self.heard.text}")
        for option, kind in self.names.options.items() if not wish.is_a_rule(self.state) else ():
            wanted, said = named(kind, text), self._named(kind)
            mine = [item for item in items if option in item["options"]]
            strange = said - wanted - {str(item["options"][option]).lower() for item in mine}
            if wanted and (strange or (said and not said & wanted and len(mine) > 1)):
                yield f"{NO} {wish.about(self.state, option)}"
            elif strange and mine and re.search(r"(?:otherwise|exactly) the same", text):
                yield f"{NO} The {mine[0]['name']} should keep its {option} '{mine[0]['options'][option]}'."

    def _wrong_remedy(self) -> Iterator[str]:
        """Another remedy than the one asked for, or an extra on top of it, unless the agent calls it necessary."""
        state, heard, plan = self.state, self.heard, _firm(self._plan)
        if state.times_said(NO_EXTRAS) or _NEEDED.search(heard.text):
            return
        summary = _firm(s for s in heard.sentences if s in self._plan or s.marker or s.text.endswith(":"))
        wanted, listed = wish.wanted_remedies(state), wish.remedies(re.sub(r"(?i)before I [^,?]*,", "", summary))
        listed |= {name for name in wanted if name in plan}  # as in "book it", which names no remedy by itself
        another = wanted and wish.remedies(plan) - {"change"} and not listed & wanted
        if heard.done and state.agreed:
            words = set(ideas(_OPTIONAL.sub("", plan))) - _GO_AHEAD - set(ideas("change"))
            unasked = 2 * len(words & set(ideas(affirmed(state.wish)))) <= len(words)
            if (another and any(s.offers for s in self.asks)) or (unasked and _OPTIONAL.search(plan)):
                yield NO_EXTRAS
        elif another:
            yield " ".join([NO, *(text for text in sentences_of(state.wish) if wish.remedies(text) & wanted)])


def _firm(sentences: Iterable[Sentence]) -> str:
    """What they say will happen, without what is ruled out or left alone."""
    told = (s for s in sentences if s.kind not in ("closing", "question") and affirmed(s.lead) == s.lead)
    return " ".join(affirmed(s.text) for s in told)


def _dollars(text: str) -> list[float]:
    return [float(amount) for amount in re.findall(r"\$(\d+(?:\.\d+)?)", text.replace(",", ""))]
