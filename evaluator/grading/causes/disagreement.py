"""Why the strict verdict differs from tau2-bench's reward, as lines of the form `kind: detail`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from evaluator.grading.outcome import Outcome
from evaluator.grading.reasons import difference_text
from evaluator.grading.verdict import Check

_STRICTER = {
    "EVIDENCE": "no_look_up",
    "HAND_OVER": "no_hand_over",
    "SIDE_EFFECTS": "unrequested_write",
    "COMMUNICATE": "fact_unclear",
    "ACTION": "action_not_done",
    **dict.fromkeys(("DB", "ENV_ASSERTION", "NL_ASSERTION", "NO_HAND_OVER"), "erratum"),
}
_KINDER = {"COMMUNICATE": "fact_in_other_words", "ACTION": "action_in_other_form"}
_OVERLOOKED = {"unordered": "list_order", "new_ids": "new_ids", "free_text": "free_text", "bookkeeping": "bookkeeping"}


def why_stricter(strict_failures: Sequence[Check]) -> list[str]:
    """A check whose component is not in the table goes by that component's name."""
    kinds = ((_STRICTER.get(check.component, check.component.lower()), check.reason) for check in strict_failures)
    return [f"{kind}: {' '.join(reason.splitlines()[:1])}" for kind, reason in kinds]


def why_kinder(outcome: Outcome, reward_failures: Sequence[Check]) -> list[str]:
    lines = []
    for check in reward_failures:
        if check.component == "DB" and not outcome.as_played.differences:
            lines += [f"{kind}: {difference_text(outcome.exact.differences[0])}" for kind in _overlooked(outcome)]
        elif outcome.erratum and not (check.component == "COMMUNICATE" and outcome.corrected.criteria.communicate_info):
            lines.append(f"erratum: {outcome.erratum.reason}")
        elif check.component == "DB":
            lines.append(f"quirk: the states agree when played without {' and '.join(sorted(outcome.unfair_quirks))}")
        else:
            lines.append(f"{_KINDER[check.component]}: tau2-bench found that {check.reason}")
    return list(dict.fromkeys(lines))


def _overlooked(outcome: Outcome) -> list[str]:
    """The conventions without which the states would differ. If there is none, it is how a number is written."""

    def matters(convention: str) -> bool:
        dropped: dict[str, Any] = {convention: ()}
        return bool(replace(outcome.exact, conventions=replace(outcome.overlooked, **dropped)).differences)

    return [kind for convention, kind in _OVERLOOKED.items() if matters(convention)] or ["number_form"]
