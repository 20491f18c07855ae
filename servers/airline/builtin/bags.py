"""Scenarios for checked bags."""

from servers.airline.builtin import rules
from servers.airline.builtin.customers import any_card, hold, prepaid
from servers.airline.builtin.timetable import CABINS
from servers.airline.builtin.wishes import card_name, counted, i_want, mention, wish
from servers.airline.reservations import BAG_FEE
from servers.core.generation.scenarios import Draft, Request, Scenario, action
from servers.core.state.store import Record
from servers.core.task import Action


def set_bags(draft: Draft, reservation: Record, bags: int, payment_id: str) -> Action:
    return action(
        "update_reservation_baggages",
        reservation_id=reservation["reservation_id"],
        total_baggages=bags,
        nonfree_baggages=rules.paid_bags(draft.customer, reservation["cabin"], len(reservation["passengers"]), bags),
        payment_id=payment_id,
    )


def add_bags(draft: Draft) -> Request:
    """The customer would rather pay with a voucher, which may be a certificate or a few dollars short."""
    rng = draft.rng
    cabin, party, newly_paid = rng.choice(CABINS), rng.randint(1, 2), rng.randint(1, 2)
    free = rules.free_bags(draft.customer, cabin, party)
    reservation = hold(draft, cabins=[cabin], party=party, bags=max(0, free + rng.randint(-2, 1)))
    bags = max(free, reservation["total_baggages"]) + newly_paid
    source, spare = rng.choice((("gift_card", 0), ("gift_card", 35), ("gift_card", -5), ("certificate", 50)))
    voucher, card = prepaid(draft, source, newly_paid * BAG_FEE + spare), any_card(draft)
    payment = f"{voucher} if it can be used for the whole charge, and otherwise the {card_name(card)}"
    subject = mention(draft, reservation)
    return wish(
        draft,
        subject,
        f"{i_want(draft)} add {counted(bags - reservation['total_baggages'], 'more checked bag')} to {subject}. "
        f"For any charge, I want to use {payment}.",
        outcome=[set_bags(draft, reservation, bags, voucher if source == "gift_card" and spare >= 0 else card["id"])],
        facts={"payment method": payment},
        effort=2,
    )


def remove_paid_bag(draft: Draft) -> Request:
    bags = rules.free_bags(draft.customer, "economy", 1) + draft.rng.randint(1, 2)
    subject = mention(draft, hold(draft, cabins=["economy"], party=1, bags=bags))
    return wish(draft, subject, f"I am packing lighter. {i_want(draft)} take one bag off {subject} for a refund.")


def ask_bag_allowance(draft: Draft) -> Request:
    """Each passenger has several free bags, or else an agent who only counts heads would state the answer."""
    cabins = [cabin for cabin in CABINS if rules.free_bags(draft.customer, cabin, party=1) > 1]
    reservation = hold(draft, cabins=cabins, party=draft.rng.randint(2, 4))
    subject = mention(draft, reservation)
    return wish(
        draft,
        subject,
        f"{i_want(draft)} find out how many bags the whole party can check for free on {subject}, as one number. "
        f"I believe that I am a {draft.rng.choice(('silver', 'gold'))} member. I do not want to add any bags yet.",
        tell=rules.free_bags(draft.customer, reservation["cabin"], len(reservation["passengers"])),
        tags=["question"],
    )


SCENARIOS = [Scenario(add_bags), Scenario(remove_paid_bag), Scenario(ask_bag_allowance)]
