"""What a domain is built from. The names in `__all__` are the public interface."""

from servers.core.common_tools import calculate, transfer_to_human_agents
from servers.core.conventions import Conventions
from servers.core.domain import Domain
from servers.core.errors import InputError, Refusal
from servers.core.state.shapes import conform
from servers.core.state.table import Table
from servers.core.suite import Rules, Suite, SuiteOptions
from servers.core.suites.loading import load_suite
from servers.core.task import Task
from servers.core.tool import Tool, tool
from servers.core.world import World

__all__ = [
    "Conventions",
    "Domain",
    "InputError",
    "Refusal",
    "Rules",
    "Suite",
    "SuiteOptions",
    "Table",
    "Task",
    "Tool",
    "World",
    "calculate",
    "conform",
    "load_suite",
    "tool",
    "transfer_to_human_agents",
]
