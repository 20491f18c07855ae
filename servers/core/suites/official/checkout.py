"""The user's copy of the official data: a checkout of tau2-bench or tau-bench, its data folder, or a domain's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from servers.core.errors import InputError
from servers.core.io.files import read_json, read_text
from servers.core.suites.official.digests import data_digests, files_digest
from servers.core.suites.official.fetch import fetch
from servers.core.suites.official.releases import RELEASES

DOMAINS_IN_DATA = "tau2/domains"
"""Where the domains lie in tau2-bench's data folder, which is the one that `TAU2_DATA_DIR` names."""


@dataclass(frozen=True)
class Checkout:
    folder: Path
    """The domain's own."""
    root: Path | None
    """None when the domain's folder was copied out of its checkout."""
    domain: str = ""
    """The name that the folder has in a checkout."""

    @classmethod
    def find(cls, suite: str, domain_folder: str, data: Path | None) -> "Checkout":
        """The copy in `data`, or else the one in the user's cache, which is fetched on first use."""
        data = _existing(data or fetch(RELEASES[suite], domain_folder))
        inside = Path(RELEASES[suite].domains_folder, domain_folder)
        if (data / inside).is_dir():
            return cls(data / inside, data, domain_folder)
        if suite == "tau3" and (data / DOMAINS_IN_DATA / domain_folder).is_dir():
            data = data / DOMAINS_IN_DATA / domain_folder
        if not _is_domain_folder(suite, data):
            raise InputError(f"{data} holds no {suite} data for {domain_folder}: expected {inside} in it")
        if data.parts[-len(inside.parts) : -1] != inside.parts[:-1]:
            return cls(data, None, domain_folder)
        if data.name != domain_folder:
            raise InputError(f"{data} is the data of {data.name}, not of {domain_folder}")
        return cls(data, data.parents[len(inside.parts) - 1], domain_folder)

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
    data = _existing(data)
    if (data / DOMAINS_IN_DATA).is_dir():
        return "tau3"
    for suite, release in RELEASES.items():
        if (data / release.domains_folder).is_dir() or _is_domain_folder(suite, data):
            return suite
    raise InputError(f"{data} is not a checkout of tau2-bench or tau-bench, nor a domain's folder in one")


def domain_in(data: Path) -> str | None:
    """Whose folder this is, by its name or else by the official files in it. None for a whole checkout."""
    data, suite = _existing(data), suite_in(data)
    if not _is_domain_folder(suite, data):
        return None
    if data.name in RELEASES[suite].domains:
        return data.name
    for domain, digests in data_digests(suite).items():
        if any(files_digest(data.glob(pattern)) == digest for pattern, digest in digests.items()):
            return domain
    return None


def _existing(data: Path) -> Path:
    try:
        data = data.expanduser().resolve()
        if not data.is_dir():
            raise InputError(f"data folder {data} {'is not a folder' if data.exists() else 'does not exist'}")
    except (OSError, RuntimeError) as error:
        raise InputError(f"data folder {data} cannot be read: {error}") from None
    return data


def _is_domain_folder(suite: str, folder: Path) -> bool:
    return any((folder / name).is_file() for name in RELEASES[suite].markers)
