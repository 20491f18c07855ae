"""Fixtures for the banking domain's search tools, over a few short documents."""

import pytest

from servers.banking.knowledge import Document, retrieval
from servers.core import Domain, Suite, SuiteOptions, World

DOCUMENTS = (
    Document("wires", "Sending money abroad", "An international wire costs $30. A wire arrives in two days."),
    Document("cards (lost)", "Lost cards", "Freeze a stolen debit card at once.\nA new card is free."),
    Document("savings", "Savings", "Interest on savings is paid monthly (APY 2%)."),
    Document("hours", "Branches", "Branches open at nine and close at five."),
    Document("blank", "Draft", ""),
)


@pytest.fixture
def documents():
    return DOCUMENTS


@pytest.fixture
def bank():
    """Makes a World with nothing but a variant's tools. It hands arguments over unchecked, as official suites do."""

    def make(variant=None, documents=DOCUMENTS, models=None, quirks=(), grading_only=False, **settings):
        options = SuiteOptions(variant=variant, settings=settings, models=models, grading_only=grading_only)
        domain = Domain("bank", {}, retrieval(documents, options).tools)
        return World(Suite(domain, {}, "", [], quirks=frozenset({"loose_arguments", *quirks})))

    return make
