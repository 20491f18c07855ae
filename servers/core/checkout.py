"""The user's copy of the official data: a checkout of tau2-bench or tau-bench, or one domain's folder in it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from servers.core.errors import InputError
from servers.core.files import read_json, read_text

_DOMAINS_FOLDER = {"tau3": Path("data/tau2/domains"), "tau1": Path("tau_bench/envs")}
_MARKERS = {"tau3": ("db.json", "db.toml"), "tau1": ("wiki.md",)}


@dataclass(frozen=True)
class Checkout:
    folder: Path
    """The domain's own."""
    root: Path | None
    """None when the domain's folder was copied out of its checkout."""

    @classmethod
    def find(cls, suite: str, domain_folder: str, data: Path | None) -> "Checkout":
        if data is None:
            raise InputError(f"the {suite} suite needs --data DIR")
        data = data.expanduser().resolve()
        if not data.is_dir():
            raise InputError(f"data folder {data} does not exist")
        inside = _DOMAINS_FOLDER[suite] / domain_folder
        if (data / inside).is_dir():
            return cls(data / inside, data)
        if not _is_domain_folder(suite, data):
            raise InputError(f"{data} holds no {suite} data for {domain_folder}: expected {inside} in it")
        if data.parts[-len(inside.parts) : -1] != inside.parts[:-1]:
            return cls(data, None)
        if data.name != domain_folder:
            raise InputError(f"{data} is the data of {data.name}, not of {domain_folder}")
        return cls(data, data.parents[len(inside.parts) - 1])

    def text(self, name: str) -> str:
        return read_text(self.folder / name)

    def json(self, name: str) -> Any:
        return read_json(self.folder / name)

    def json_files(self, folder: str, pattern: str = "*.json") -> list[Any]:
        """The content of each matching file in a folder, in order of file name."""
        paths = sorted((self.folder / folder).glob(pattern))
        if not paths:
            raise InputError(f"{self.folder / folder} has no files named {pattern}")
        return [read_json(path) for path in paths]


def suite_in(data: Path) -> str:
    """Which official suite a folder holds."""
    data = data.expanduser()
    if not data.is_dir():
        raise InputError(f"data folder {data} does not exist")
    for suite, folder in _DOMAINS_FOLDER.items():
        if (data / folder).is_dir() or _is_domain_folder(suite, data):
            return suite
    raise InputError(f"{data} is not a checkout of tau2-bench or tau-bench, nor a domain's folder in one")


def _is_domain_folder(suite: str, folder: Path) -> bool:
    return any((folder / name).is_file() for name in _MARKERS[suite])
