"""A web shop: orders, returns and exchanges."""

from servers.core import Domain, calculate, transfer_to_human_agents
from servers.retail import items, lookups, orders
from servers.retail.builtin import builtin
from servers.retail.conventions import CONVENTIONS
from servers.retail.hard import hard
from servers.retail.official import tau1, tau3
from servers.retail.records import TABLES

DOMAIN = Domain(
    name="retail",
    tables=TABLES,
    agent_tools=[
        calculate,
        orders.cancel_pending_order,
        items.exchange_delivered_order_items,
        lookups.find_user_id_by_name_zip,
        lookups.find_user_id_by_email,
        lookups.get_order_details,
        lookups.get_product_details,
        lookups.get_item_details,
        lookups.get_user_details,
        lookups.list_all_product_types,
        orders.modify_pending_order_address,
        items.modify_pending_order_items,
        orders.modify_pending_order_payment,
        orders.modify_user_address,
        items.return_delivered_order_items,
        transfer_to_human_agents,
    ],
    conventions=CONVENTIONS,
    suites={"builtin": builtin, "hard": hard, "tau3": tau3, "tau1": tau1},
)
