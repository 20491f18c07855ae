"""Which differences between two airline databases mean nothing."""

from servers.core import Conventions

CONVENTIONS = Conventions(
    unordered=(
        "/reservations/*/flights",
        "/reservations/*/passengers",
        "/reservations/*/payment_history",
        "/users/*/reservations",
    ),
    new_ids=("reservations",),
    identifying_tools=("get_user_details", "get_reservation_details"),
    needless_hand_over_fails=True,
)
