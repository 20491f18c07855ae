"""The built-in suite: our own bank, with its policy, documents and tasks."""

from dataclasses import replace
from importlib.resources import files
from random import Random

from servers.banking.builtin import (
    accounts,
    credit_cards,
    credit_limits,
    debit_cards,
    disputes,
    hand_overs,
    statements,
    transfers,
)
from servers.banking.builtin.customers import caller
from servers.banking.builtin.library import documents
from servers.banking.builtin.rules import BANK, NOW
from servers.banking.knowledge import Document, retrieval
from servers.banking.tools import OFFICIAL_ONLY
from servers.core import Domain, Suite, SuiteOptions, Task
from servers.core.generation.scenarios import Draft, Templates, generated_suite
from servers.core.state.store import Database

_SUBJECTS = (transfers, accounts, statements, credit_cards, credit_limits, debit_cards, disputes, hand_overs)
TEMPLATES = Templates(caller, [scenario for subject in _SUBJECTS for scenario in subject.SCENARIOS])


def database(templates: Templates = TEMPLATES) -> Database:
    """For each scenario, two customers in its situation."""
    draft = Draft(Random("banking"), {}, NOW)
    draft.add("task_config", "bank", dict(BANK))
    for scenario in [*templates.scenarios] * 2:
        templates.caller(draft)
        scenario.build(draft)
    return draft.records


def builtin(domain: Domain, options: SuiteOptions) -> Suite:
    return bank_suite(domain, options, documents(), TEMPLATES, count=70)


def bank_suite(
    domain: Domain,
    options: SuiteOptions,
    library: list[Document],
    templates: Templates,
    count: int,
    more_policy: str = "",
) -> Suite:
    """A suite of our own bank, with these documents and `count` tasks."""
    knowledge = retrieval(library, options)
    conduct = files("servers.banking").joinpath("policy.md").read_text("utf-8")

    def policy(task: Task | None) -> str:
        return f"{conduct}\n{more_policy}{knowledge.guide(task)}"

    domain = replace(
        domain,
        agent_tools=[*knowledge.tools, *domain.agent_tools],
        user_tools=[tool for tool in domain.user_tools if tool not in OFFICIAL_ONLY],
    )
    suite = generated_suite(domain, database(templates), policy(None), templates, count=count, now=NOW)
    texts = {document.id: document.content for document in knowledge.documents}
    return replace(suite, variant=knowledge.name, task_policy=policy, documents=texts)
