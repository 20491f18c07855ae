"""Draws cases until one makes a fair test, and turns it into a request."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from servers.airline.builtin.customers import prepaid
from servers.airline.hard import steps, untold, words
from servers.airline.hard.accounts import Drawing, Setting
from servers.airline.hard.case import Case
from servers.airline.hard.insights import Insight, insights, working
from servers.airline.hard.plans import Plan, Search
from servers.airline.hard.tickets import Desk, Ticket
from servers.core.generation.scenarios import Draft, Request
from servers.core.task import ScriptedRequest


@dataclass(frozen=True)
class Solved:
    """A case with its one best plan."""

    desk: Desk
    plan: Plan
    changes: Sequence[Ticket]
    """Those of the plan, in an order that works."""

    @property
    def case(self) -> Case:
        return self.desk.case


def solve(case: Case) -> Solved | None:
    """None unless one plan is the best, and can be carried out."""
    desk = Desk(case)
    if (plan := Search(desk).only_best()) and (changes := steps.in_order(desk, plan)):
        return Solved(desk, plan, changes)
    return None


def solved_cases(draft: Draft, setting: Setting) -> Iterator[Solved]:
    """Without end. The best plan of each takes a traveller's membership, and every insight that the setting names."""
    drawing = Drawing(draft, setting)
    for solved in filter(None, map(solve, iter(drawing.case, None))):
        seen = {insight for ticket in solved.plan.tickets for insight in insights(solved.desk, ticket)}
        if seen >= {Insight.UNTOLD_MEMBER, *setting.traps} and _leaves_no_doubt(solved.case, solved.plan):
            yield solved


def _leaves_no_doubt(case: Case, plan: Plan) -> bool:
    """Whether it is clear which booking each certificate pays for, and how many paid bags to record."""
    prices = {ticket.cost for ticket in plan.bookings}
    overpaid = (
        held["total_baggages"] < group.bags < held["nonfree_baggages"] + case.free_bags(group.people, ticket.cabin)
        for ticket in plan.changes
        if (held := ticket.held) and (group := ticket.group) and held["nonfree_baggages"]
    )
    return len(prices) == len(plan.bookings) >= len(case.certificates) and not any(overpaid)


def request(draft: Draft, solved: Solved, say: str, second_thought: str | None = None) -> Request:
    case = solved.case
    _record(draft, case)
    topics = untold.topics(case)
    goal = f'You want what this message asks for, and you give the agent all of it:\n"{say}"\n'
    if second_thought:
        goal += f'When first asked to confirm, say this instead: "{second_thought}"\n'
    goal += "".join(f'Only if the agent brings up {topic.subject}, say: "{topic.answer.say}"\n' for topic in topics)
    script = ScriptedRequest(
        say=say,
        facts={"payment method": f"the {words.card(case)}"},
        answers=[*(topic.answer for topic in topics), words.SAVED],
        reactions=[reaction for topic in topics for reaction in topic.reactions],
        checks=[words.NONSTOP],
        second_thought=second_thought,
        trusts_agent=True,
    )
    return Request(
        goal=f"{goal}You cannot see the records, so rely on the agent to work out the plan.",
        script=script,
        actions=[*steps.look_ups(case), *steps.writes(case, solved.plan, solved.changes)],
        evidence=[draft.customer["user_id"]],
        tags=["change_of_mind"] * bool(second_thought),
        effort=5,
        solution=working(solved.desk, solved.plan),
    )


def _record(draft: Draft, case: Case) -> None:
    """Give the task the records of the case."""
    draft.records["flights"] = case.flights
    draft.records["reservations"] = {trip["reservation_id"]: trip for trip in case.held}
    draft.customer["reservations"] = list(draft.records["reservations"])
    draft.rng.shuffle(draft.customer["saved_passengers"])
    for value in case.certificates:
        prepaid(draft, "certificate", value)
