"""The banking_knowledge suite of tau2-bench v1.0.1."""

from dataclasses import replace
from datetime import datetime
from functools import partial

from servers.banking.hand_overs import transfer_to_human_agents
from servers.banking.knowledge import Document, retrieval
from servers.banking.records import as_tables
from servers.banking.tools import BUILTIN_ONLY
from servers.core import Domain, Suite, SuiteOptions
from servers.core.errors import validating
from servers.core.state.shapes import adapter, conform_tables
from servers.core.suites.official.checkout import Checkout
from servers.core.suites.official.provenance import with_own_results
from servers.core.suites.official.tau3 import parse_tasks, tau3_suite

FOLDER = "banking_knowledge"
QUIRKS = (
    "approval_not_recorded",
    "card_secrets_unchecked",
    "closure_fee",
    "compulsory_reads",
    "direct_call",
    "dollar_balance",
    "give_omits_parameters",
    "id_collision",
    "interest_report_dropped",
    "issue_reason",
    "k_capped",
    "limit_checks_miss",
    "new_account_fields",
    "quote_in_lookup",
    "refused_call_logged",
    "text_date_sort",
    "transfer_not_graded",
    "unflagged_refusals",
    "unlock_tells_answer",
    "write_then_crash",
)


def tau3(domain: Domain, options: SuiteOptions) -> Suite:
    checkout = Checkout.find("tau3", FOLDER, options.data)
    tables = checkout.json("db.json")
    tables = as_tables(tables) if isinstance(tables, dict) else tables
    data = conform_tables(domain.tables, tables, str(checkout.folder / "db.json"))
    # The folder's tasks.json is out of date, and tau2-bench never reads it.
    tasks = parse_tasks(checkout.json_files("tasks", "task_*.json"), str(checkout.folder / "tasks"))
    knowledge = retrieval(_documents(checkout), options)
    tools = [
        replace(tool, mutates=False) if tool is transfer_to_human_agents else tool
        for tool in domain.agent_tools
        if tool not in BUILTIN_ONLY
    ]
    suite = tau3_suite(
        replace(domain, agent_tools=[*knowledge.tools, *tools]),
        checkout,
        data,
        knowledge.official_policy(checkout, None),
        tasks=tasks,
        quirks=QUIRKS,
        now=datetime(2025, 11, 14, 3, 40),
    )
    if knowledge.name.startswith("alltools") and suite.wording.parts.policy == "official":
        # The sentence that names the embedding model is ours.
        suite = replace(suite, wording=suite.wording.with_parts(policy="partly official"))
    return replace(
        with_own_results(suite),
        variant=knowledge.name,
        upstream_name=FOLDER,
        task_policy=partial(knowledge.official_policy, checkout),
        documents={document.id: document.content for document in knowledge.documents},
    )


def _documents(checkout: Checkout) -> list[Document]:
    with validating(f"{checkout.folder / 'documents'}: not a list of documents: "):
        documents: list[Document] = adapter(list[Document]).validate_python(checkout.json_files("documents"))
    return documents
