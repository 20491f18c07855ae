"""Test any MCP agent, unchanged, on tau-bench.

`__init__.pyi` lists the public names. Each is imported on its first use, so that `evaluator --help` loads none.
"""

from importlib.util import find_spec
from pathlib import Path

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _refuse_shadowed_packages() -> None:
    """`client` and `servers` are common names in other projects. Such a file would be imported in place of ours."""
    home = Path(__file__).resolve().parents[1]
    for name in ("client", "servers"):
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / name:
            raise ImportError(
                f"{spec.origin} hides tau-mcp's own `{name}` package. Rename it, or run your agent in a process of "
                "its own with `evaluator run --agent python:FILE:NAME`."
            )


_refuse_shadowed_packages()
