"""Customers referring their friends."""

from servers.banking.dates import today
from servers.banking.discovery import discoverable
from servers.banking.ids import digest
from servers.banking.listings import look_up
from servers.banking.records import bank, insert, insert_or_refuse
from servers.core import World, conform, tool
from servers.core.state.store import Record


@tool("read")
def get_referrals_by_user(world: World, user_id: str) -> str:
    """List the referrals that a customer has made, and how far each has got.

    Args:
        user_id: The referrer's user id.
    """
    return look_up(world, "referrals", "referrer_id", user_id)


@tool("write")
def submit_referral(world: World, user_id: str, account_type: str) -> str:
    """Refer someone for an account.

    Args:
        user_id: Your own user id.
        account_type: The full name of the product that you are referring them for.
    """
    key = digest("referral", conform(str, user_id), conform(str, account_type), length=16)
    insert_or_refuse(world, "referrals", key, _referral(world, key, user_id, account_type), tell_id=True)
    return (
        f"Referral {key} is submitted as of {today(world)}, with the status NO_PROGRESS. "
        "Pass this id on to your friend, who needs it to apply."
    )


@discoverable("write", "user", blanks_allowed=True)
def get_referral_link(world: World, user_id: str, card_name: str) -> str:
    """Create a link with which a friend can apply for a credit card.

    Args:
        user_id: The referrer's user id.
        card_name: The card's full product name.
    """
    key = digest("referral_link", user_id, card_name, length=16)
    if not insert(world, "referrals", key, _referral(world, key, user_id, card_name)):
        return "The request went through, but a link for this card may have been created before."
    return f"The link for referral {key} is https://{bank(world)['site']}/refer/{key} . Pass it on to your friend."


def _referral(world: World, key: str, user_id: str, product: str) -> Record:
    return {
        "referral_id": key,
        "referrer_id": user_id,
        "referred_account_type": product,
        "referral_status": "NO_PROGRESS",
        "date": today(world),
    }
