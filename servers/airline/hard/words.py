"""What the customer says of a case without being asked."""

from collections.abc import Sequence
from datetime import date
from random import Random

from servers.airline.builtin.wishes import counted, full_name, place
from servers.airline.hard.case import Case, Journey, Party
from servers.core.errors import listed
from servers.core.state.store import Record
from servers.core.task import Answer, ProposalCheck

_CABINS = {"basic_economy": "any cabin", "economy": "economy or better", "business": "business"}
_OTHER_PLANS = ("cannot get the time off", "cannot make the new dates", "will be moving house that week")
_REGULARS = ("A couple of the travellers fly with you a lot.", "Two of the group are frequent flyers of yours.")
_AIMS = (
    "Please sort it out so that my {} comes off as well as it can, charges less refunds.",
    "Please find the plan that costs my {} the least, counting charges less refunds.",
    "I want the lowest total on my {}, once any refunds are taken off the charges.",
)
_CERTIFICATES = (
    "",
    " Put my certificate on the dearest new booking.",
    " Put my certificates on new bookings, the larger on the dearest and the other on the next.",
)
"""By how many the customer has."""
SAVED = Answer(about=["dates of birth", "their date of birth", "birth dates"], say="They are all saved in my profile.")
NONSTOP = ProposalCheck(
    right=["nonstop", "non-stop", "direct"], wrong=["connecting", "connection", "one-stop"], say="It has to be nonstop."
)


def request(rng: Random, case: Case, opening: str) -> str:
    lines = [
        f"{opening} {_absences(rng, case)} Everything in my account was booked for this trip, and everybody is saved "
        f"in my profile. {rng.choice(_REGULARS)}"
    ]
    for route in dict.fromkeys(party.journeys[0].route for party in case.parties):
        on_route = [party for party in case.parties if party.journeys[0].route == route]
        kind = "and back" if len(on_route[0].journeys) > 1 else "one way"
        lines.append(f"Here is who now needs to fly from {place(route[0])} to {place(route[1])} {kind}, nonstop:")
        lines += [f"- {_needs(party)}" for party in on_route]
    lines.append(
        f"{rng.choice(_AIMS).format(card(case))} No insurance on anything new.{_CERTIFICATES[len(case.certificates)]} "
        "People listed together must always share a reservation. Beyond that I do not mind who is on which "
        "reservation, or about spare bags, but nobody should fly on one with an empty seat or a skipped flight. Cancel "
        "any reservation that is left over. If you cannot, keep its flights and names, in whichever cabin. If the "
        "money is equal, I prefer fewer new bookings, and then fewer changed names."
    )
    return "\n".join(lines)


def card(case: Case) -> str:
    return f"{case.card['brand'].title()} ending in {case.card['last_four']}"


def correction(party: Party) -> str:
    """The customer takes back some of the days that they gave for a party's way out."""
    return (
        f"Wait, I have just heard that {names(party.people)} can only leave {_when(party.journeys[0])}. "
        "The rest stands, and I still want it as cheap as possible."
    )


def names(people: Sequence[Record]) -> str:
    return listed([full_name(person) for person in people], "and")


def _absences(rng: Random, case: Case) -> str:
    (household,) = (people for people in case.dropouts if case.excused in people)
    others = [people for people in case.dropouts if people is not household]
    absent = zip(others, rng.sample(_OTHER_PLANS, len(others)), strict=True)
    explained = " ".join(f"{names(people)} {why}." for people, why in absent)
    if not case.tells_excuse:
        return f"{explained} They are out, and so {'is' if len(household) == 1 else 'are'} {names(household)}."
    companion = f", and {names(household[:-1])} will not go alone" if household[:-1] else ""
    return f"{explained} {full_name(case.excused)} {case.excuse}{companion}. So none of them is coming."


def _needs(party: Party) -> str:
    out, *back = party.journeys
    when = f"leaving {_when(out)}" + "".join(f", back {_when(way)}" for way in back)
    count = party.bags + bool(party.gear)
    pieces = counted(count, "piece") + " in all" * (count > 1 and len(party.people) > 1) if count else "nothing"
    return f"{names(party.people)}: {when}; {_CABINS[party.lowest_cabin]}; {pieces} to check."


def _when(journey: Journey) -> str:
    days = listed([f"{on:%B} {on.day}" for on in map(date.fromisoformat, journey.dates)], "or")
    return f"on a flight departing {journey.half} on {days}" if journey.half else f"on {days}"
