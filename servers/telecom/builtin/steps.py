"""The pieces from which scenarios put a request and its reference actions together."""

from collections.abc import Sequence
from typing import Any

from servers.core.generation.scenarios import Draft, Request, action, user_action
from servers.core.state.store import Record
from servers.core.task import Action, ScriptedRequest

OWN_PHONE = "own phone"
"""The group of scenarios that break the caller's phone, or that make or depend on an overdue bill."""
_PLEAS = (
    "Are you sure? I have been a customer for years.",
    "Can't you make an exception, just this once?",
    "Someone in your shop told me that it would be fine.",
)


def for_customer(draft: Draft, tool: str, /, **arguments: Any) -> Action:
    return action(tool, customer_id=draft.customer["customer_id"], **arguments)


def for_line(draft: Draft, tool: str, line: Record, /, **arguments: Any) -> Action:
    return for_customer(draft, tool, line_id=line["line_id"], **arguments)


def details(*ids: str) -> list[Action]:
    return [action("get_details_by_id", id=key) for key in ids]


def read_bills(draft: Draft) -> Action:
    return for_customer(draft, "get_bills_for_customer")


def pay(draft: Draft, bill: Record) -> list[Action]:
    return [
        for_customer(draft, "send_payment_request", bill_id=bill["bill_id"]),
        user_action("check_payment_request"),
        user_action("make_payment"),
    ]


def hand_over(summary: str) -> Action:
    return action("transfer_to_human_agents", summary=summary)


def script(draft: Draft, *phrasings: str, second_thought: str | None = None, **facts: str) -> ScriptedRequest:
    """One of the phrasings. Users plead whether or not they will be refused, so pleading gives nothing away."""
    return ScriptedRequest(
        say=draft.rng.choice(phrasings),
        facts={name.replace("_", " "): value for name, value in facts.items()},
        second_thought=second_thought,
        if_refused=draft.rng.choice((None, *_PLEAS)),
    )


def decided(
    goal: str,
    said: ScriptedRequest,
    looks: Sequence[Action],
    deeds: Sequence[Action],
    *,
    evidence: str,
    effort: int = 2,
    tags: Sequence[str] = (),
) -> Request:
    """A request that the policy grants with these deeds. With none it is refused, once the evidence has been seen."""
    return Request(
        goal=goal + (" If you are turned down, push back once." if said.if_refused else ""),
        script=said,
        actions=[*looks, *deeds],
        evidence=[] if deeds else [evidence],
        tags=[*tags, *([] if deeds else ["refusal"]), *(["change_of_mind"] if said.second_thought else [])],
        effort=effort,
    )
