"""From a wish in the customer's own voice to a Request, so that both kinds of simulated user want the same thing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from servers.airline.builtin.customers import held
from servers.airline.flights import AIRPORTS
from servers.core.generation.scenarios import Draft, Request, action, second_person
from servers.core.state.store import Record
from servers.core.task import Action, ScriptedRequest

_PLEAS = (
    "I have flown with this airline for years, and I expect an exception.",
    "I was told on the phone last week that this would be no problem.",
    "I am sure that the website said this was allowed.",
    "I am in a real bind here, and I want it looked at once more.",
)


@dataclass
class Subject:
    """What a request is about: how the customer refers to it, and how the agent finds it."""

    words: str = ""
    facts: dict[str, str] = field(default_factory=dict)
    lookups: list[Action] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return self.words


def account(draft: Draft) -> Subject:
    return Subject(evidence=[draft.customer["user_id"]])


def mention(draft: Draft, reservation: Record) -> Subject:
    """By its id, or by its route when the customer has mislaid the id."""
    if draft.rng.random() < 0.35:
        return by_route(draft, reservation)
    key = reservation["reservation_id"]
    return Subject(f"my reservation {key}", {"reservation id": key}, [look_up(reservation)], [_opened(reservation)])


def by_route(draft: Draft, reservation: Record) -> Subject:
    words = f"my trip from {place(reservation['origin'])} to {place(reservation['destination'])}"
    facts = {"reservation id": f"not at hand, but the trip starts on {reservation['flights'][0]['date']}"}
    return Subject(words, facts, [look_up(trip) for trip in held(draft)], [_opened(reservation)], ["unknown_id"])


def look_up(reservation: Record) -> Action:
    return action("get_reservation_details", reservation_id=reservation["reservation_id"])


def _opened(reservation: Record) -> str:
    """What only the reservation itself shows. The bare id is in the profile too."""
    return f'"reservation_id": "{reservation["reservation_id"]}"'


def wish(
    draft: Draft,
    subject: Subject,
    say: str,
    *,
    checks: Sequence[Action] = (),
    outcome: Sequence[Action] = (),
    facts: Mapping[str, str] | None = None,
    second_thought: str | None = None,
    tell: int | None = None,
    tags: Sequence[str] = (),
    effort: int = 1,
) -> Request:
    """`say` is statements in the first person. With no `outcome` and nothing to `tell`, the right answer is no.

    Every customer has a plea ready, so that having one gives nothing away.
    """
    plea = draft.rng.choice(_PLEAS)
    goal = second_person(say)
    if second_thought:
        goal += f" When first asked to confirm, change your mind instead. {second_person(second_thought)}"
    refusal = not outcome and tell is None
    return Request(
        goal=f'{goal} If you are turned down, object once: "{plea}"',
        script=ScriptedRequest(
            say=say, facts={**subject.facts, **(facts or {})}, second_thought=second_thought, if_refused=plea
        ),
        actions=[*subject.lookups, *checks, *outcome],
        evidence=subject.evidence,
        tell=[] if tell is None else [str(tell)],
        tags=[*subject.tags, *tags, *["refusal"] * refusal, *["change_of_mind"] * bool(second_thought)],
        effort=effort,
    )


def hand_over(summary: str) -> Action:
    return action("transfer_to_human_agents", summary=summary)


def i_want(draft: Draft) -> str:
    return draft.rng.choice(("I want to", "I would like to", "I need to", "I am hoping to", "I am calling to"))


def place(code: str) -> str:
    return f"{AIRPORTS[code]} ({code})"


def cabin_name(cabin: str) -> str:
    return cabin.replace("_", " ")


def card_name(card: Record) -> str:
    return f"{card['brand'].title()} card ending in {card['last_four']}"


def full_name(passenger: Record) -> str:
    return f"{passenger['first_name']} {passenger['last_name']}"


def counted(count: int, thing: str) -> str:
    return f"{count or 'no'} {thing}{'' if count == 1 else 's'}"
