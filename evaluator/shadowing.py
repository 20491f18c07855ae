"""`client` and `servers` are common names in other projects. A file of that name would be imported in place of ours."""

from importlib.util import find_spec
from pathlib import Path


def refuse_shadowed_packages() -> None:
    home = Path(__file__).resolve().parents[1]
    for name in ("client", "servers"):
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / name:
            raise ImportError(
                f"{spec.origin} hides tau-mcp's own `{name}` package. Rename it, or run your agent in a process of "
                "its own with `evaluator run --agent python:FILE:NAME`."
            )
