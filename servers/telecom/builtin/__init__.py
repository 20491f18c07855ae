"""The built-in suite: our own carrier, policy and scenarios."""

from dataclasses import replace
from importlib.resources import files

from servers.core import Domain, Suite, SuiteOptions
from servers.core.generation.scenarios import Templates, generated_suite
from servers.telecom.builtin import bills, lines, plans, questions, troubleshooting
from servers.telecom.builtin.data import caller, database
from servers.telecom.builtin.rules import NOW

_DEEDS = [*troubleshooting.SCENARIOS, *plans.SCENARIOS, *lines.SCENARIOS, *bills.SCENARIOS]
TEMPLATES = Templates(caller, [*_DEEDS, *questions.SCENARIOS])


def builtin(domain: Domain, options: SuiteOptions) -> Suite:
    suite = generated_suite(domain, database(), _text("policy.md"), TEMPLATES, count=50, now=NOW)
    if not options.solo:
        return suite
    # An agent that works alone writes no messages, so it cannot answer a question.
    return replace(
        suite,
        policy=suite.policy + _text("policy_solo.md"),
        tasks=[task for task in suite.tasks if not task.criteria.communicate_info],
        templates=Templates(caller, _DEEDS),
    )


def _text(name: str) -> str:
    return files("servers.telecom").joinpath(name).read_text("utf-8")
