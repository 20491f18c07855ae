"""Each party's tools: those that are listed, in tau2-bench's order, then the discoverable ones."""

from types import ModuleType

from servers.banking import (
    accounts,
    credit_cards,
    credit_limits,
    debit_cards,
    debit_orders,
    discovery,
    disputes,
    hand_overs,
    identity,
    referrals,
    rewards,
    statements,
    transfers,
)
from servers.core import Tool
from servers.core.message import Party

_SUBJECTS = (
    *(accounts, transfers, statements),
    *(credit_cards, credit_limits, rewards),
    *(debit_cards, debit_orders),
    *(disputes, hand_overs, referrals),
)


def _discoverable(party: Party, *subjects: ModuleType) -> list[Tool]:
    found = (value for subject in subjects for value in vars(subject).values())
    return [value for value in found if isinstance(value, discovery.Discoverable) and value.party == party]


AGENT_TOOLS = [
    hand_overs.transfer_to_human_agents,
    identity.get_current_time,
    identity.get_user_information_by_id,
    identity.get_user_information_by_name,
    identity.get_user_information_by_email,
    identity.change_user_email,
    referrals.get_referrals_by_user,
    credit_cards.get_credit_card_transactions_by_user,
    credit_cards.get_credit_card_accounts_by_user,
    identity.log_verification,
    discovery.give_discoverable_user_tool,
    discovery.unlock_discoverable_agent_tool,
    discovery.call_discoverable_agent_tool,
    discovery.list_discoverable_agent_tools,
    *_discoverable("agent", *_SUBJECTS),
]
USER_TOOLS = [
    rewards.apply_for_credit_card,
    referrals.submit_referral,
    discovery.call_discoverable_user_tool,
    discovery.list_discoverable_user_tools,
    hand_overs.request_human_agent_transfer,
    rewards.submit_transaction,
    *_discoverable("user", *_SUBJECTS),
]
BUILTIN_ONLY = _discoverable("agent", statements)
OFFICIAL_ONLY = [
    rewards.apply_for_credit_card,
    rewards.submit_transaction,
    referrals.submit_referral,
    hand_overs.request_human_agent_transfer,
]
"""The user's tools that are about the official bank's products and procedures."""
