"""What the strict verdict may overlook in telecom, and what counts as a diagnosis."""

from collections.abc import Iterator

from servers.core import Conventions, Task, World
from servers.core.generation.scenarios import action, user_action
from servers.core.state.diff import pointer
from servers.core.state.store import Database
from servers.core.task import Action
from servers.telecom.accounts import bills_of, line_numbered, owner_of


def _first_steps(data: Database, task: Task) -> Iterator[Action]:
    text = task.scenario_text
    for line in data["lines"].values():
        if line["phone_number"] in text:
            yield action("get_customer_by_phone", phone_number=line["phone_number"])
            yield action("get_details_by_id", id=line["line_id"])
    yield user_action("check_network_status")


def _remedies(world: World) -> Iterator[str]:
    """Before it finds the fault that needs a person, an agent may settle an overdue bill and resume the line."""
    number = world.store.record("phone", "surroundings")["phone_number"]
    line = line_numbered(world, number)
    if line and (customer := owner_of(world, number, line)):
        yield from (pointer("bills", bill["bill_id"], "status") for bill in bills_of(world, customer, "Overdue"))
        contract_ended = line["contract_end_date"] and line["contract_end_date"] < str(world.now.date())
        if line["status"] == "Suspended" and not contract_ended:
            yield from (pointer("lines", line["line_id"], name) for name in ("status", "suspension_start_date"))


_IDENTIFYING = ("get_customer_by_phone", "get_customer_by_id", "get_customer_by_name")

CONVENTIONS = Conventions(
    unordered=("/bills/*/line_items",),
    free_text=("/bills/*/line_items/*/description",),  # repeats an amount as the agent spelled it: 2 or 2.0
    left_to_assertions=("phone",),
    new_ids=("bills",),
    identifying_tools=_IDENTIFYING,
    required_identification=_IDENTIFYING,
    chosen_amounts=("gb_amount", "days"),
    needless_hand_over_fails=True,
    look_ups=("get_details_by_id", "check_network_status", "check_sim_status", "check_status_bar", "reseat_sim_card"),
    first_steps=_first_steps,
    may_also_change=_remedies,
    needs_no_yes=("enable_roaming", "resume_line", "send_payment_request"),
)
