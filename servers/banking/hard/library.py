"""The hard suite's knowledge base: its procedures, every edition of every sheet, and some built-in documents."""

from functools import cache
from importlib.resources import files

from servers.banking.builtin import library as builtin
from servers.banking.hard import rules
from servers.banking.hard.catalog import REGIONS, TOPICS
from servers.banking.hard.sheets import editions
from servers.banking.knowledge import Document

_SHARED = (
    "Wire transfers",
    "Mobile check deposit",
    "Changing contact details",
    "Handing over to a person",
    "Business accounts",
    "Replacing a credit card",
    "Late fee reversals",
    "Automatic credit limit reviews",
    "Freezing a debit card",
    "Blocking recurring payments",
    "Activating a debit card",
    "Debit card PINs",
    "Declined debit cards",
    "Temporary debit card limits",
    "Debit card disputes",
    "Debit card liability and provisional credit",
    "Statements",
)


@cache
def documents() -> list[Document]:
    tables = {
        "regions": "\n".join(f"- {region}: {' and '.join(states)}" for region, states in REGIONS.items()),
        "levels": "\n".join(
            f"| {name} | {level.courtesy_refunds} | ${level.most_credit:,} | {' and '.join(level.waives) or 'none'} |"
            for name, level in rules.LEVELS.items()
        ),
    }
    procedures = files("servers.banking.hard").joinpath("procedures.md").read_text("utf-8")
    texts = builtin.sections(procedures.format_map(vars(rules) | tables))
    texts |= {document.title: document.content for document in builtin.documents() if document.title in _SHARED}
    texts = {title: f"Desk procedure - {text}" for title, text in texts.items()}
    for name, topic in TOPICS.items():
        texts |= {edition.title: edition.text for subject in topic.subjects for edition in editions(subject, name)}
    return [Document(builtin.document_id(title), title, content) for title, content in texts.items()]
