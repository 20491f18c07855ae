"""Warnings about how a run is set up. Each has one wording, so that a command can tell that it has given it."""

from servers.core.official.provenance import OWN_WORDING
from servers.core.suite import Suite


def suite_warnings(suite: Suite, prompted: bool) -> list[str]:
    """Whose wording the prompts have matters only if a model is `prompted` with them."""
    return [warning for warning in suite.warnings if prompted or warning != OWN_WORDING]


def no_judge(tasks: int) -> str:
    which = "1 task has" if tasks == 1 else f"{tasks:,} tasks have"
    return f"{which} natural-language assertions, which are left out without --judge MODEL"
