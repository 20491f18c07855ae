"""Finding the customer, and recording that they are who they say."""

from servers.banking.listings import look_up
from servers.banking.records import as_passed, find, insert_or_refuse
from servers.core import World, tool


@tool("read")
def get_current_time(world: World) -> str:
    """Get the date and time at the bank."""
    return f"It is now {world.now:%Y-%m-%d %H:%M:%S} EST."


@tool("read")
def get_user_information_by_id(world: World, user_id: str) -> str:
    """Find a customer's name, address, email, phone number and date of birth by their user id.

    Args:
        user_id: The customer's user id.
    """
    return look_up(world, "users", "user_id", user_id)


@tool("read")
def get_user_information_by_name(world: World, customer_name: str) -> str:
    """Find a customer's user id and personal details by their name.

    Args:
        customer_name: The full name. Upper and lower case must match the record.
    """
    return look_up(world, "users", "name", customer_name)


@tool("read")
def get_user_information_by_email(world: World, email: str) -> str:
    """Find a customer's user id and personal details by their email address.

    Args:
        email: The address on record.
    """
    return look_up(world, "users", "email", email)


@tool("write")
def change_user_email(world: World, user_id: str, new_email: str) -> str:
    """Replace a customer's email address.

    Args:
        user_id: The customer's user id.
        new_email: The address to use from now on.
    """
    find(world, "users", user_id, "user")["email"] = new_email
    return f"The email address of user {user_id} is now {new_email}."


@tool("write")
def log_verification(
    world: World,
    name: str,
    user_id: str,
    address: str,
    email: str,
    phone_number: str,
    date_of_birth: str,
    time_verified: str,
) -> str:
    """Record that you have verified a customer.

    Do this once they have confirmed two of these four: date of birth, email, phone number and address.

    Args:
        name: The full name on record.
        user_id: The customer's user id.
        address: The address on record.
        email: The email address on record.
        phone_number: The phone number on record.
        date_of_birth: As MM/DD/YYYY.
        time_verified: As get_current_time gives it, such as '2025-01-31 09:05:00 EST'.
    """
    verification = as_passed(locals())
    stamp = time_verified.replace(" ", "_").replace(":", "").replace("-", "")
    insert_or_refuse(world, "verification_history", f"{user_id}_{stamp}", verification)
    return f"User {user_id} is logged as verified at {time_verified}."
