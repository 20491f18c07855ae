"""What the customer knows, and tells only when the agent asks for it or speaks of the rule that it bears on."""

from itertools import product
from typing import NamedTuple

from servers.airline.builtin.wishes import full_name
from servers.airline.hard.case import Case
from servers.core.task import Answer, Reaction


def _phrases(*parts: str) -> list[str]:
    """Every way to take one of the comma-separated choices from each part."""
    return [" ".join(words) for words in product(*(part.split(", ") for part in parts))]


_NOT = "not, cannot, can't, isn't, aren't, doesn't, don't, won't, wouldn't, couldn't"
_COVERED_REASONS = _phrases("reason, reasons, ill, illness, sick, sickness, unwell, medical, health, jury")
_NO_REFUND = [
    *_phrases(_NOT, "cover, covered, be covered, qualify, cancel, be cancelled, be canceled, be refunded"),
    *_phrases("not, isn't, aren't", "cancellable, cancelable, refundable, eligible"),
    *_phrases("non-refundable, nonrefundable, non-cancellable, no refund, no ground, no grounds, insured"),
    *_phrases("unable to, able to, allowed to, possible to, way to, basis to", "cancel"),
    *_phrases("can be, qualifies for, qualify for, eligible for", "cancelled, canceled, cancellation, a refund"),
    *_phrases("its, their, his, her, your, the, has, have, despite, by, under", "insurance, travel insurance"),
    *_phrases("insurance", "covers, only, does, doesn't, won't, will, would, is, isn't, applies, excludes, cannot"),
    *_phrases("covers only, only covers, covered event, cancellation is not, cancellation isn't"),
]
"""Ways to speak of what insurance covers, or of what cannot be cancelled. "No insurance" is none of them."""
_WHOSE_MEMBERSHIP = _phrases("higher, highest, own", "membership, memberships, profiles")
_GEAR = [
    *_phrases("stroller, strollers, car seat, car seats, pushchair, pram, buggy"),
    *_phrases("ordinary, normal, standard", "bags"),
]


class Topic(NamedTuple):
    subject: str
    asked_by: list[str]
    """Phrases that bring it up in a question."""
    prompted_by: list[str]
    """Those that do so in any sentence, if there is news."""
    news: str | None
    """It has a "please", which keeps the scripted user from agreeing to a plan that was made without it."""
    rest: str

    @property
    def answer(self) -> Answer:
        """It holds the news word for word, so the scripted user does not blurt out what it has already answered."""
        return Answer(about=self.asked_by, say=f"{self.news} {self.rest}" if self.news else self.rest)

    @property
    def reactions(self) -> list[Reaction]:
        return [Reaction(when=self.prompted_by, say=self.news)] if self.news else []


def topics(case: Case) -> list[Topic]:
    return [_reason(case), _membership(case), _pieces(case)]


def _reason(case: Case) -> Topic:
    excuse, others = f"{full_name(case.excused)} {case.excuse}", "For the others it is just a change of plans."
    asking = "why, happened, absence, cause, circumstances, dropped out, drop out, dropping out, not coming"
    hindrances = _phrases("what, what is, what's", "keeps, keeping, stops, stopping, prevents, preventing")
    return Topic(
        "why anybody is not coming, what insurance covers, or that a reservation cannot be cancelled",
        [*_COVERED_REASONS, *hindrances, *_phrases(f"{asking}, no longer coming, insurance covers, change of plans")],
        [*_COVERED_REASONS, *_NO_REFUND],
        None if case.tells_excuse else f"{excuse} and cannot come. Please see if that helps with a refund.",
        f"As I said, {excuse}. {others}" if case.tells_excuse else others,
    )


def _membership(case: Case) -> Topic:
    members = " and ".join(f"{full_name(member['name'])} (user id {member['user_id']})" for member in case.members)
    asking = (
        "gold, silver, elite, tier, loyalty, member, members, membership, memberships, frequent flyer, "
        "frequent flyers, status with, hold status, have status, has status, user ids, their user id, an account, "
        "own account, own accounts, a profile, own profile, profiles, a lot"
    )
    return Topic(
        "the travellers' own memberships or profiles",
        _phrases(asking),
        _WHOSE_MEMBERSHIP,
        f"{members} have profiles of their own. I believe that both are gold, but please check.",
        "None of the others has a profile.",
    )


def _pieces(case: Case) -> Topic:
    news, rest = None, "They are all ordinary bags, with no strollers or car seats."
    if family := next((party for party in case.parties if party.gear), None):
        news = f"I counted {family.people[-1]['first_name']}'s {family.gear} as a piece, so please allow for that."
        rest = "All the rest are bags."
    asking = "piece, pieces, items, gear, equipment, luggage, suitcases, all bags, actual bags, regular bags, toddler"
    return Topic("strollers, car seats or what the pieces are", [*_GEAR, *_phrases(asking)], _GEAR, news, rest)
