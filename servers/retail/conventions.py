"""What the strict verdict may overlook in a retail database, and what the official tasks get wrong."""

from collections.abc import Iterator

from servers.core import Conventions, Task
from servers.core.conventions import Erratum, without
from servers.core.generation.scenarios import action
from servers.core.state.store import Database
from servers.core.task import Action, Criteria

_IDENTIFYING = ("find_user_id_by_email", "find_user_id_by_name_zip")


def _first_steps(data: Database, task: Task) -> Iterator[Action]:
    text = task.scenario_text.lower()
    for user in data["users"].values():
        name, zip_code = user["name"], user["address"]["zip"]
        if user["email"] in text:
            yield action("find_user_id_by_email", email=user["email"])
        elif zip_code in text and all(part.lower() in text for part in name.values()):
            yield action("find_user_id_by_name_zip", **name, zip=zip_code)


def _address_in_any_form(criteria: Criteria) -> Criteria:
    """The state is left out, since the postcode gives it."""
    facts = [fact.removesuffix(" Drive").removeprefix("Suite ") for fact in criteria.communicate_info or []]
    return criteria.model_copy(update={"communicate_info": [fact for fact in facts if fact != "IL"]})


CONVENTIONS = Conventions(
    unordered=("/orders/*/items",),  # of two lines with the same item, either may be the one that is changed
    identifying_tools=_IDENTIFYING,
    required_identification=_IDENTIFYING,
    needless_hand_over_fails=True,
    unfair_quirks={"last_variant_wins": ("/orders/*/items",), "chained_swap": ("/orders/*/items",)},
    look_ups=(*_IDENTIFYING, "get_user_details", "get_order_details"),
    first_steps=_first_steps,
    errata=(
        Erratum(
            "26",
            ("375d0b7f5377", "d39187a13c9f"),
            "the reference actions hand over a request that the user never makes",
            without("transfer_to_human_agents"),
        ),
        Erratum("43", ("8474e1769462",), "an address is right with or without abbreviations", _address_in_any_form),
        Erratum(
            "105",
            ("ee7f5ac7c6b7", "e2b857f66134"),
            "the judge is asked for an exchange that the user's only payment method cannot cover",
            lambda criteria: criteria.model_copy(update={"nl_assertions": None}),
        ),
    ),
)
