"""The hard suite's knowledge base: procedures, sheets, guides, programmes, bulletins and some built-in documents."""

from functools import cache
from importlib.resources import files

from servers.banking.builtin import library as builtin
from servers.banking.hard import claims
from servers.banking.hard.catalog import TOPICS
from servers.banking.hard.grants import guides, programmes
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
    procedures = files("servers.banking.hard").joinpath("procedures.md").read_text("utf-8")
    texts = builtin.sections(procedures.format_map(vars(claims)))
    texts |= {document.title: document.content for document in builtin.documents() if document.title in _SHARED}
    for name, topic in TOPICS.items():
        texts |= {edition.title: edition.text for subject in topic.subjects for edition in editions(subject, name)}
    texts |= guides()[1] | programmes()[1]
    return [Document(builtin.document_id(title), title, content) for title, content in texts.items()]
