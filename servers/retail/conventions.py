"""What the strict verdict may overlook in a retail database."""

from servers.core import Conventions

CONVENTIONS = Conventions(
    unordered=("/orders/*/items",),  # of two lines with the same item, either may be the one that is changed
    identifying_tools=("find_user_id_by_email", "find_user_id_by_name_zip"),
    needless_hand_over_fails=True,
)
