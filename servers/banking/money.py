"""Amounts, which the bank's records hold as text with or without a dollar sign."""

from servers.core import World
from servers.core.state.store import Record


def dollars(amount: float) -> str:
    return f"${amount:.2f}"


def amount_of(text: object) -> float:
    return float(str(text).replace("$", "").replace(",", ""))


def balance(account: Record) -> float:
    return amount_of(account.get("current_holdings", account.get("balance", 0)))


def add_to_balance(world: World, account: Record, amount: float, *, dollar_sign: bool = False) -> str:
    """Change the balance, and say from what to what. Some of tau2-bench's tools write it with a dollar sign."""
    old = balance(account)
    new = old + amount
    account["current_holdings"] = dollars(new) if dollar_sign and _sign_matters(world) else f"{new:.2f}"
    return f"from {dollars(old)} to {dollars(new)}"


def funds_for_card_order(world: World, account: Record) -> float:
    """When ordering a debit card, tau2-bench reads a balance with a dollar sign as zero."""
    return 0.0 if _sign_matters(world) and "$" in str(account.get("current_holdings")) else balance(account)


def _sign_matters(world: World) -> bool:
    return world.keeps("dollar_balance")
