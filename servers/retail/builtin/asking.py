"""Putting a request into words. It is written once, in the first person, for both kinds of user."""

from collections.abc import Mapping, Sequence

from servers.core.generation.people import digits
from servers.core.generation.scenarios import Draft, Request, action, second_person
from servers.core.state.store import Record
from servers.core.task import Action, ScriptedRequest

_WANTS = ("I want", "I would like", "I need")
_OPENINGS = ("This is about {}.", "I am getting in touch about {}.", "I need help with {}.")


def ask(
    draft: Draft,
    wish: str,
    steps: Sequence[Action],
    *,
    about: Record | None = None,
    facts: Mapping[str, str] | None = None,
    second_thought: str | None = None,
    if_refused: str | None = None,
    tell: str | None = None,
    effort: int = 1,
) -> Request:
    """A request, with the steps that settle it. If it is about an order, the user opens by pointing to that."""
    script = ScriptedRequest(
        say=wish.replace("I want", draft.rng.choice(_WANTS)),
        facts=dict(facts or {}),
        second_thought=second_thought,
        if_refused=if_refused,
    )
    request = Request("", script, list(steps), tell=[tell] if tell else [], tags=_tags(steps, tell), effort=effort)
    if about:
        _point_to(draft, about, request)
    else:
        request.evidence.append(draft.customer["user_id"])
    request.goal = second_person(script.say)
    if second_thought:
        request.goal += f" When first asked to confirm, change your mind: {second_person(second_thought)}"
        request.tags.append("change_of_mind")
    if if_refused:
        request.goal += f" If the agent declines, push back once: {second_person(if_refused)}"
    return request


def read_order(order: Record) -> Action:
    return action("get_order_details", order_id=order["order_id"])


def method_name(method: Record) -> str:
    if method["source"] == "credit_card":
        return f"the {method['brand'].title()} ending in {method['last_four']}"
    return "the PayPal account" if method["source"] == "paypal" else "the gift card"


def options_text(options: Mapping[str, str]) -> str:
    return " and ".join(f"{name} '{value}'" for name, value in options.items())


def names(lines: Sequence[Record]) -> str:
    return " and ".join(f"the {line['name']}" for line in lines)


def address_text(address: Mapping[str, str]) -> str:
    parts = (address["address1"], address["address2"], address["city"], f"{address['state']} {address['zip']}")
    return ", ".join(filter(None, parts))


def _point_to(draft: Draft, order: Record, request: Request) -> None:
    """The user knows the order's id, or has lost it, or has its last digits wrong."""
    order_id, line = order["order_id"], draft.rng.choice(order["items"])
    subject, script = f"my order with the {line['name']} in it", request.script
    knows = draft.rng.choices(("id", "no_order_id", "misremembers"), (5, 4, 1))[0]
    if knows == "id":
        subject, script.facts["order id"] = f"order {order_id}", order_id
    elif knows == "misremembers":
        wrong_id = draft.new_key("orders", lambda: order_id[:-2] + digits(draft.rng, 2))
        subject += f", which I think is {wrong_id}"
        script.facts["order id"] = f"perhaps {wrong_id}, but certainly the one with the {line['name']}"
    else:
        script.facts["order id"] = f"not to hand, but it is the one with the {line['name']}"
    if knows != "id":
        request.tags.append(knows)
    script.say = f"{draft.rng.choice(_OPENINGS).format(subject)} {script.say}"
    request.actions.insert(0, read_order(order))
    request.evidence.append(line["item_id"])  # not the order's id, which the customer's profile shows too


def _tags(steps: Sequence[Action], tell: str | None) -> list[str]:
    if any(step.name == "transfer_to_human_agents" for step in steps):
        return ["hand_over"]
    if tell:
        return ["question"]
    return ["refusal"] if all(step.name.startswith("get_") for step in steps) else []
