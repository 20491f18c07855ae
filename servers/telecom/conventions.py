"""What the strict verdict may overlook in telecom."""

from servers.core import Conventions

CONVENTIONS = Conventions(
    unordered=("/bills/*/line_items",),
    free_text=("/bills/*/line_items/*/description",),  # repeats an amount as the agent spelled it: 2 or 2.0
    bookkeeping=("/phone",),  # many routes mend a phone, so assertions grade it and its settings do not
    new_ids=("bills",),
    identifying_tools=("get_customer_by_phone", "get_customer_by_id", "get_customer_by_name"),
    needless_hand_over_fails=True,
)
