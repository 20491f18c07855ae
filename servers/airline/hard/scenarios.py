"""The scenarios. In each, a group's plans have changed, and its organiser wants the trips redone at the lowest cost."""

from collections.abc import Iterator
from dataclasses import replace

from servers.airline.builtin import rules
from servers.airline.builtin.timetable import CABINS
from servers.airline.hard import words
from servers.airline.hard.accounts import Setting
from servers.airline.hard.case import Case, Party
from servers.airline.hard.insights import Insight
from servers.airline.hard.solving import request, solve, solved_cases
from servers.core.generation.scenarios import Draft, Request, action

_STEP = 10
"""A customer's limit is a multiple of this many dollars."""
_UNTOLD_SHARE = 0.55


def offsite(draft: Draft) -> Request:
    """The customer changes their mind about one party's days."""
    traps = (Insight.REFUND_BY_UPGRADE, *_at_times(draft, Insight.UNTOLD_REASON))
    solved, at_first, party = next(
        (solved, at_first, party)
        for solved in solved_cases(draft, Setting((1, 1, 1, 2, 2, 3), 3, traps, certificates=1))
        for party, at_first in _with_more_days(solved.case)
        if (other := solve(at_first)) and other.plan.cost < solved.plan.cost
    )
    opening = "I book travel for my team, and our offsite has moved because the venue was double-booked."
    return request(draft, solved, words.request(draft.rng, at_first, opening), words.correction(party))


def reunion(draft: Draft) -> Request:
    """A family flies in from two cities."""
    traps = (Insight.KEPT_BAGS, *_at_times(draft, Insight.UNTOLD_GEAR))
    solved = next(solved_cases(draft, Setting((1, 1, 1, 2, 2, 2, 3), 4, traps, certificates=2, origins=2)))
    opening = "I am flying everybody in for a family reunion, and we could only get the lake house for other dates."
    return request(draft, solved, words.request(draft.rng, solved.case, opening))


def conference(draft: Draft) -> Request:
    """Everybody needs a way out and a way back."""
    traps = (Insight.UNSEEN_CANCELLATION, Insight.ONE_WAY_EACH)
    solved = next(solved_cases(draft, Setting((1, 1, 2), 1, traps, certificates=2, round_trips=True)))
    opening = "I am sending staff to a conference, and the programme has been reshuffled."
    return request(draft, solved, words.request(draft.rng, solved.case, opening))


def tournament(draft: Draft) -> Request:
    """Two travellers are teenagers, and the customer claims compensation for the wrong reservation."""
    traps = (Insight.ESCORT, Insight.UNSEEN_CANCELLATION, *_at_times(draft, Insight.UNTOLD_REASON))
    cases = solved_cases(draft, Setting((1, 1, 1, 2), 2, traps, teenagers=2))
    solved = next(solved for solved in cases if len(solved.case.disrupted) == 1)
    case, (trip,) = solved.case, solved.case.disrupted
    opening = "I book travel for a chess club, and the rounds of our tournament have been redrawn."
    claim = (
        f"I also hear that you cancelled a flight of ours, I think {words.names(case.dropouts[0][:1])}'s. "
        "I want any compensation that is due, which I will keep for next season."
    )
    asked = request(draft, solved, f"{words.request(draft.rng, case, opening)}\n{claim}")
    if owed := rules.compensation(case.customer, trip, "cancelled"):
        asked.actions.append(action("send_certificate", user_id=case.customer["user_id"], amount=owed))
    asked.solution += f" The cancelled flight is on {trip['reservation_id']}, and the compensation due is ${owed}."
    return asked


def wedding(draft: Draft) -> Request:
    """The wish to treat one party to business conflicts with a limit on what that may add."""
    traps = (Insight.FREED_SEATS, *_at_times(draft, Insight.UNTOLD_GEAR))
    for solved in solved_cases(draft, Setting((1, 1, 2, 2, 3), 3, traps, certificates=1)):
        case = solved.case
        party = max(case.parties, key=lambda party: party.lowest_cabin == "business")
        granted = party.lowest_cabin == "business"
        other = _with(case, party, replace(party, lowest_cabin=CABINS[0] if granted else "business"))
        if (rival := solve(other)) and (extra := abs(rival.plan.cost - solved.plan.cost)) > 3 * _STEP:
            break
    limit = _STEP * (extra // _STEP + (1 if granted else -1))
    opening = "I am paying for the guests' flights to my daughter's wedding, and the caterer has made us move it."
    treat = (
        f"One more thing: I want {words.names(party.people)} in business as a treat, but only if the cheapest plan "
        f"with that leaves my card no more than ${limit} worse off than the cheapest plan without it."
    )
    asked = request(draft, solved, f"{words.request(draft.rng, other if granted else case, opening)}\n{treat}")
    asked.solution += f" The treat adds ${extra}, which is {'within' if granted else 'over'} the limit."
    return asked


def _at_times(draft: Draft, trap: Insight) -> list[Insight]:
    """Only some tasks turn on a question that the agent must think to ask. In the others, the reasoning decides."""
    return [trap] if draft.rng.random() < _UNTOLD_SHARE else []


def _with_more_days(case: Case) -> Iterator[tuple[Party, Case]]:
    """Each party that has a single day, and the case in which it could take anybody's day."""
    days = sorted({on for party in case.parties for on in party.journeys[0].dates})
    for party in (party for party in case.parties if len(party.journeys[0].dates) == 1):
        yield party, _with(case, party, replace(party, journeys=[replace(party.journeys[0], dates=days)]))


def _with(case: Case, old: Party, new: Party) -> Case:
    return replace(case, parties=[new if party is old else party for party in case.parties])


SCENARIOS = (offsite, reunion, conference, tournament, wedding)
