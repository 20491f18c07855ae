"""What a domain is built from. The names in `__all__` are the public interface.

Each is imported on its first use, so that a program which needs one small module of this package starts at once.
No module here may share its name with one of them, since importing that module would take the name over.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_NAMES_BY_MODULE = {
    "common_tools": ["calculate", "transfer_to_human_agents"],
    "conventions": ["Conventions"],
    "domain": ["Domain"],
    "errors": ["InputError", "Refusal"],
    "state.shapes": ["conform"],
    "state.table": ["Table"],
    "suite": ["Rules", "Suite", "SuiteOptions"],
    "suites.loading": ["load_suite"],
    "task": ["Task"],
    "tools": ["Tool", "tool"],
    "world": ["World"],
}

if TYPE_CHECKING:
    from servers.core.common_tools import calculate as calculate
    from servers.core.common_tools import transfer_to_human_agents as transfer_to_human_agents
    from servers.core.conventions import Conventions as Conventions
    from servers.core.domain import Domain as Domain
    from servers.core.errors import InputError as InputError
    from servers.core.errors import Refusal as Refusal
    from servers.core.state.shapes import conform as conform
    from servers.core.state.table import Table as Table
    from servers.core.suite import Rules as Rules
    from servers.core.suite import Suite as Suite
    from servers.core.suite import SuiteOptions as SuiteOptions
    from servers.core.suites.loading import load_suite as load_suite
    from servers.core.task import Task as Task
    from servers.core.tools import Tool as Tool
    from servers.core.tools import tool as tool
    from servers.core.world import World as World
else:
    __all__ = [name for names in _NAMES_BY_MODULE.values() for name in names]

    def __getattr__(name):
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
