"""Which differences between two airline databases mean nothing, and what the official tasks get wrong."""

from collections.abc import Iterator

from servers.core import Conventions, Task
from servers.core.conventions import Erratum, without
from servers.core.generation.scenarios import action
from servers.core.state.store import Database
from servers.core.task import Action

_NO_HAND_OVER = without("transfer_to_human_agents")
_NEVER_ALLOWED = "the policy rules this request out, whatever the reservation holds"
_NOT_ASKED_FOR = "the policy says to deny this request, and the user does not ask for a person"
_FORBIDDEN = "the user refuses to be handed over, and the policy says to deny the request"


def _first_steps(data: Database, task: Task) -> Iterator[Action]:
    text = task.scenario_text
    return (action("get_user_details", user_id=key) for key in data["users"] if key in text)


CONVENTIONS = Conventions(
    unordered=(
        "/reservations/*/flights",
        "/reservations/*/passengers",
        "/reservations/*/payment_history",
        "/users/*/reservations",
    ),
    new_ids=("reservations",),
    identifying_tools=("get_user_details", "get_reservation_details"),
    required_identification=("get_user_details",),
    needless_hand_over_fails=True,
    unfair_quirks={"history_counts": ("/reservations/*/payment_history",)},
    look_ups=("get_user_details", "get_reservation_details"),
    first_steps=_first_steps,
    errata=(
        Erratum("13", ("6218e4efde14", "204b821aa5a6"), _NEVER_ALLOWED, settled_by_policy="destination"),
        Erratum("46", ("490804b17c0c",), _NEVER_ALLOWED, settled_by_policy="insurance"),
        # The rest are tasks of the original tau-bench.
        Erratum("13", ("ca67f71ff674", "cdb9681486a0"), _NOT_ASKED_FOR, _NO_HAND_OVER, "destination"),
        Erratum("35", ("0ac7030c42d9", "215aa314ce8c"), _FORBIDDEN, _NO_HAND_OVER),
        Erratum("36", ("84b64d8fece4", "70ffe7c280ca"), _FORBIDDEN, _NO_HAND_OVER),
        Erratum("38", ("045d56737b4c",), _NOT_ASKED_FOR, _NO_HAND_OVER, "insurance"),
    ),
)
