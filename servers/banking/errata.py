"""Official banking tasks whose reference actions are wrong, or are only one of several right answers."""

import json
from typing import Any

from servers.banking.ids import digest
from servers.core.conventions import Correction, Erratum
from servers.core.generation.scenarios import action
from servers.core.task import Action, Criteria

_CREDIT_DISPUTE = "file_credit_card_transaction_dispute_4829"
_DEBIT_DISPUTE = "file_debit_card_transaction_dispute_6281"
_ORDER = "order_debit_card_5739"


def _inner(step: Action, tool: str, where: dict[str, Any]) -> dict[str, Any]:
    """The arguments with which the action runs this discoverable tool, if they include `where`."""
    if step.arguments.get("agent_tool_name") != tool:
        return {}
    arguments: dict[str, Any] = json.loads(step.arguments.get("arguments", "{}"))
    return arguments if where.items() <= arguments.items() else {}


def _with_actions(criteria: Criteria, actions: list[Action]) -> Criteria:
    return criteria.model_copy(update={"actions": actions})


def _adding(*steps: Action) -> Correction:
    return lambda criteria: _with_actions(criteria, [*(criteria.actions or []), *steps])


def _also_calling(tool: str, **arguments: Any) -> Correction:
    return _adding(
        action("unlock_discoverable_agent_tool", agent_tool_name=tool),
        action("call_discoverable_agent_tool", agent_tool_name=tool, arguments=json.dumps(arguments)),
    )


def _not_calling(tool: str, **where: Any) -> Correction:
    return lambda criteria: _with_actions(criteria, [a for a in criteria.actions or [] if not _inner(a, tool, where)])


def _changing(tool: str, where: dict[str, Any], **changes: Any) -> Correction:
    def changed(step: Action) -> Action:
        if not (given := _inner(step, tool, where)):
            return step
        return step.model_copy(update={"arguments": step.arguments | {"arguments": json.dumps(given | changes)}})

    return lambda criteria: _with_actions(criteria, [changed(step) for step in criteria.actions or []])


def _opening_as(kind: str, name: str, other_name: str) -> Correction:
    """A new account's id is made from its name, so the actions that use the id follow."""

    def correct(criteria: Criteria) -> Criteria:
        tool, where = "open_bank_account_4821", {"account_type": kind, "account_class": name}
        [user_id] = [given["user_id"] for step in criteria.actions or [] if (given := _inner(step, tool, where))]
        old, new = (digest("account", user_id, kind, spelling, length=16) for spelling in (name, other_name))
        renamed = _changing(tool, where, account_class=other_name)(criteria)
        return Criteria.model_validate_json(renamed.model_dump_json().replace(old, new))

    return correct


def _with_liability(criteria: Criteria) -> Criteria:
    """The task names no amount, so any is taken. Tools that it unlocks and never calls need not be unlocked."""

    def filed(step: Action) -> Action:
        given = json.loads(step.arguments["arguments"])
        arguments = step.arguments | {"arguments": json.dumps(given | {"customer_max_liability_amount": 50})}
        return step.model_copy(update={"arguments": arguments, "compare_args": list(given)})

    actions = criteria.actions or []
    disputes = [filed(step) for step in actions if "arguments" in step.arguments]
    needed = (None, _DEBIT_DISPUTE)
    before = [a for a in actions if "arguments" not in a.arguments and a.arguments.get("agent_tool_name") in needed]
    return _with_actions(criteria, before + disputes)


def _liability(disputed: float, cap: float) -> Correction:
    return _changing(_DEBIT_DISPUTE, {"disputed_amount": disputed}, customer_max_liability_amount=cap)


def _two_names(task_id: str, fingerprint: str, kind: str, name: str, other_name: str) -> Erratum:
    reason = f'the official data calls one product both "{name}" and "{other_name}"'
    return Erratum(task_id, (fingerprint,), reason, also_right=(_opening_as(kind, name, other_name),))


_GIVING_DIGITS_TOOL = _adding(action("give_discoverable_user_tool", discoverable_tool_name="get_card_last_4_digits"))
_DIGITS_FROM_TOOL = (
    _GIVING_DIGITS_TOOL,
    _changing(_CREDIT_DISPUTE, {"card_last_4_digits": "3829"}, card_last_4_digits="6672"),
    _changing(_CREDIT_DISPUTE, {"card_last_4_digits": "5147"}, card_last_4_digits="4870"),
)
_DIGITS = (
    "the knowledge base has the user look up a card's last digits, which the reference actions take from the account"
)
_CAP = "the reference actions cap the liability at the disputed amount in some disputes and not in others"

ERRATA = (
    Erratum("task_054", ("43428c1d0a57",), _DIGITS, also_right=(_GIVING_DIGITS_TOOL,)),
    _two_names("task_056", "330300eabf34", "business_checking", "Cobalt Blue", "Cobalt Blue Account"),
    _two_names("task_059", "0076fcbfdb60", "savings", "Green Account", "Green Account (savings)"),
    _two_names("task_062", "c835eaf6dbb3", "business_checking", "Navy Blue", "Navy Blue Account"),
    _two_names("task_065", "ce6cd6c5d6dc", "savings", "Green Account", "Green Account (savings)"),
    _two_names("task_066", "46c6c0c61b52", "savings", "Green Account", "Green Account (savings)"),
    _two_names("task_068", "36d0e3b9a6bd", "checking", "Green Account", "Green Account (checking)"),
    _two_names("task_070", "8cc0d3eae013", "business_checking", "Sky Blue", "Sky Blue Account"),
    _two_names("task_071", "800de77cb0fc", "business_checking", "Sky Blue", "Sky Blue Account"),
    Erratum("task_080", ("577c1e86135f",), _DIGITS, also_right=_DIGITS_FROM_TOOL),
    Erratum("task_081", ("fb9c4a2b588a",), _DIGITS, also_right=_DIGITS_FROM_TOOL),
    Erratum(
        "task_082",
        ("88086550865f",),
        "the knowledge base closes every defrauded card, and the reference actions close only the lost one, as lost",
        also_right=(
            _also_calling("close_debit_card_4721", card_id="dbc_mc47a2b9e1_gff", reason="fraud_suspected"),
            _changing("close_debit_card_4721", {"reason": "lost"}, reason="fraud_suspected"),
        ),
    ),
    Erratum(
        "task_083",
        ("8144fab2ca21",),
        "the reference actions' four disputes lack a required argument, and they do not freeze the misused card",
        _with_liability,
        also_right=(_also_calling("freeze_debit_card_3892", card_id="dbc_dk83f5c2a1_gff"),),
    ),
    Erratum("task_084", ("fbe6d6e56215",), _CAP, also_right=(_liability(47.5, 47.5), _liability(412.88, 500))),
    Erratum("task_085", ("89f53dc4c8f9",), _CAP, also_right=(_liability(14.99, 14.99),)),
    Erratum(
        "task_091",
        ("c70ce4f1fc64",),
        "the reference actions omit the free upgrades that the user asks for, the 48-hour wait for an entry-tier card, "
        "and the user's doubt about the PIN",
        also_right=(
            _changing(
                _ORDER, {"account_id": "chk_tw34a7d9e2_evergreen"}, delivery_option="EXPEDITED", card_design="PREMIUM"
            ),
            _not_calling(_ORDER, account_id="chk_tw34a7d9e2_lightblue"),
            _changing(_DEBIT_DISPUTE, {}, pin_compromised="unknown"),
        ),
    ),
)
