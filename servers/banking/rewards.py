"""The official bank's credit card products: applying for one, spending on it, and the points that this earns."""

from servers.banking.checks import check, number
from servers.banking.dates import today
from servers.banking.discovery import discoverable
from servers.banking.ids import digest
from servers.banking.money import dollars
from servers.banking.records import as_passed, find, insert_or_refuse
from servers.core import World, conform, tool

_RATES: dict[str, tuple[float, dict[str, float]]] = {
    "Bronze Rewards Card": (1, {}),
    "Silver Rewards Card": (1, {"Travel": 4, "Software": 4}),
    "Gold Rewards Card": (2.5, {}),
    "Platinum Rewards Card": (10, {}),
    "Business Bronze Rewards Card": (1, {}),
    "Business Silver Rewards Card": (1, {"Travel": 10, "Software": 10}),
    "Business Gold Rewards Card": (1, {"Operations": 2.5}),
    "Business Platinum Rewards Card": (1.5, {"Travel": 4, "Software": 4, "Media": 4}),
    "Green Rewards Card": (1, {"Sustainable": 3}),
    "Silver Zoom Card": (1, {"Transportation": 3}),
    "Diamond Elite Card": (5, {}),
    "EcoCard": (1, {"Green": 5}),
    "Crypto-Cash Back": (2, {}),
}
"""Points for a dollar: in general, and in the categories that earn more."""


def _check_product(card_type: str) -> None:
    check(card_type in _RATES, f"There is no card named {card_type!r}; the cards are: {', '.join(_RATES)}")


@tool("write")
def apply_for_credit_card(
    world: World, card_type: str, customer_name: str, annual_income: float, rho_bank_subscription: bool = False
) -> str:
    """Apply for a credit card.

    Args:
        card_type: The card's full product name.
        customer_name: Your full legal name.
        annual_income: Your income for a year, in dollars.
        rho_bank_subscription: Whether you have the bank's paid subscription.
    """
    application = as_passed(locals())
    _check_product(card_type)
    income = number(annual_income)
    key = digest("credit_card", card_type, customer_name, income, rho_bank_subscription, length=16)
    application.update(application_id=key, annual_income=income, status="PENDING", date=today(world))
    insert_or_refuse(world, "credit_card_applications", key, application, tell_id=True)
    return "Your application is in. The decision will come by email in 5-7 business days."


@tool("write")
def submit_transaction(
    world: World, user_id: str, credit_card_type: str, merchant_name: str, amount: float, category: str
) -> str:
    """Pay for something with one of your credit cards.

    Args:
        user_id: Your own user id.
        credit_card_type: The card's full product name.
        merchant_name: Whom you are paying.
        amount: In dollars.
        category: The kind of purchase, such as 'Groceries' or 'Travel'.
    """
    _check_product(credit_card_type)
    conform(list[str], [user_id, merchant_name, category])
    key = "txn_" + digest("transaction", user_id, credit_card_type, merchant_name, f"{amount:.2f}", category)
    base_rate, by_category = _RATES[credit_card_type]
    rate = by_category.get(category, base_rate)
    points = f"{int(amount * rate)} points"
    purchase = {
        "transaction_id": key,
        "user_id": user_id,
        "credit_card_type": credit_card_type,
        "merchant_name": merchant_name,
        "transaction_amount": dollars(amount),
        "transaction_date": today(world),
        "category": category,
        "status": "COMPLETED",
        "rewards_earned": points,
    }
    insert_or_refuse(world, "credit_card_transaction_history", key, purchase, tell_id=True)
    return (
        f"Transaction {key} of {dollars(amount)} on {today(world)} went through and earned {points}, at {rate}% back."
    )


@discoverable("write")
def update_transaction_rewards_3847(world: World, transaction_id: str, new_rewards_earned: str) -> str:
    """Correct the rewards of a credit card transaction.

    Args:
        transaction_id: The transaction.
        new_rewards_earned: All that it should have earned, written like '6300 points'.
    """
    find(world, "credit_card_transaction_history", transaction_id, "transaction")["rewards_earned"] = new_rewards_earned
    return f"Transaction {transaction_id} now earns {new_rewards_earned}."
