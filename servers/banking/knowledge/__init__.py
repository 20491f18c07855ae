"""The bank's knowledge base, and the ways in which an agent can be given access to it."""

from servers.banking.knowledge.access import Retrieval, retrieval
from servers.banking.knowledge.documents import Document

__all__ = ["Document", "Retrieval", "retrieval"]
