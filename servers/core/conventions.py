"""What a domain declares so that the strict verdict can tell a real difference from another way of writing the same.

Fields are named by JSON Pointer patterns, in which `*` stands for one key: `/orders/*/items`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conventions:
    unordered: tuple[str, ...] = ()
    """Lists whose order means nothing."""
    free_text: tuple[str, ...] = ()
    """Fields that the agent words for itself."""
    bookkeeping: tuple[str, ...] = ()
    """Tables and fields that record how the work was done, not its outcome."""
    new_ids: tuple[str, ...] = ()
    """Tables whose new records get their keys by order of creation, so that the keys are interchangeable."""
    identifying_tools: tuple[str, ...] = ()
    """One successful call of any of these identifies the user."""
    hand_over: str = "transfer_to_human_agents"
    needless_hand_over_fails: bool = False
    """Whether the domain's own policy lists every case for a hand-over. The official policies leave it open."""
