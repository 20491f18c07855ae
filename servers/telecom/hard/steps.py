"""A worked solution, which a scenario builds step by step and then turns into its request."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from servers.core.generation.scenarios import Draft, Request, action
from servers.core.state.store import Record
from servers.core.task import Action
from servers.telecom.builtin.data import model_of, plan_of
from servers.telecom.builtin.steps import details, for_customer, for_line, pay, read_bills, script
from servers.telecom.hard.account import lines


@dataclass
class Solution:
    """The writes that solve a task, and the reasons for them, which show a failed agent its mistake."""

    draft: Draft
    writes: list[Action] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)

    def do(self, tool: str, line: Record, /, **arguments: Any) -> None:
        self.writes.append(for_line(self.draft, tool, line, **arguments))

    def move(self, line: Record, plan: Record) -> None:
        self.do("change_plan", line, plan_id=plan["plan_id"])

    def pay(self, bill: Record) -> None:
        self.writes += pay(self.draft, bill)
        self.reasons.append(f"{bill['bill_id']} is overdue, so its ${bill['total_due']:.2f} is collected.")

    def credit(self, item: Record, amount: float, kind: str) -> None:
        self.writes.append(for_customer(self.draft, "apply_credit", amount=amount, kind=kind))
        self.reasons.append(f"'{item['description']}' of {item['date']} gets a {kind} credit of ${amount:.2f}.")

    def explain(self, line: Record, outcome: str) -> None:
        """Note a line's outcome beside the facts that decide it."""
        facts = [
            model_of(self.draft, line),
            plan_of(self.draft, line)["name"],
            f"{line['data_used_gb']:g} GB used",
            *(template.format(line[name]) for name, template in _NOTABLE.items() if line[name]),
        ]
        self.reasons.append(f"{line['line_id']} ({', '.join(facts)}): {outcome}.")

    def actions(self) -> list[Action]:
        """The writes, after a reading of the whole account."""
        keys = [line[name] for line in lines(self.draft) for name in ("line_id", "device_id")]
        return [*details(*keys), action("list_plans"), read_bills(self.draft), *self.writes]

    def request(self, say: str, *tags: str, tell: Sequence[float] = (), second_thought: str | None = None) -> Request:
        goal = (
            f'Ask for all of this in one message, and leave out no condition: "{say}" You know no more about the '
            "account than that, so leave the working-out to the agent, and accept what it finds in the records. Accept "
            "a payment request on your phone only if you have said that you will pay."
        )
        if second_thought:
            goal += f' The first time that you are asked to confirm anything, say this instead: "{second_thought}"'
        said = script(self.draft, say, second_thought=second_thought)
        said.trusts_agent = True
        return Request(
            goal,
            said,
            self.actions(),
            tell=[f"{amount:.2f}" for amount in tell],
            tags=[*tags, *(["change_of_mind"] if second_thought else [])],
            effort=5,
            solution=" ".join(self.reasons),
        )


_NOTABLE = {
    "data_refueling_gb": "{:g} GB refuelled",
    "roaming_enabled": "roaming on",
    "contract_end_date": "contract to {}",
    "last_plan_change_date": "plan changed {}",
    "suspension_start_date": "suspended {}",
}


def devices(draft: Draft, named: Iterable[Record]) -> str:
    """These lines as a customer names them: "the Aster 9, the Bolt Mini and the Slate 11"."""
    *others, last = sorted(f"the {model_of(draft, line)}" for line in named)
    return f"{', '.join(others)} and {last}"
