"""Fetching one domain's files of a pinned commit into the user's cache.

The repositories are huge, so git is asked for that commit's trees alone, and then for the few files that are needed.
It checks each against the commit's hash. They arrive in a scratch folder, which is renamed once it is complete.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from servers.core.errors import InputError, unknown
from servers.core.suites.official.releases import Release

_SECONDS_TO_ANSWER = 15
_SECONDS_TO_DOWNLOAD = 900
_SETTINGS = {
    "core.autocrlf": "false",
    "core.hooksPath": os.devnull,
    "core.sparseCheckout": "true",
    "core.sparseCheckoutCone": "false",
    "core.symlinks": "false",
    "http.lowSpeedLimit": "100",
    "http.lowSpeedTime": "30",
    "maintenance.auto": "false",
}
_CALLERS_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


class _FetchError(Exception):
    """Why the files could not be had."""


def cache_folder() -> Path:
    chosen = os.environ.get("TAU_MCP_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("tau-mcp")


def cached_root(release: Release, domain: str) -> Path:
    """Where a domain's files are kept, laid out as in a checkout. If the folder exists, it is complete."""
    return cache_folder() / f"{release.suite}-{release.commit[:7]}" / domain


def fetch(release: Release, domain: str) -> Path:
    """The cached root, fetched first if need be."""
    if domain not in release.domains:
        raise unknown(f"{release.suite} domain", domain, release.domains)
    root = cached_root(release, domain)
    if root.is_dir():
        return root
    try:
        root.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(root.with_name(f".{domain}.lock")):
            if not root.is_dir():
                _download(release, domain, root)
    except OSError as error:
        problem = f"{root.parent} cannot be written ({error.strerror}; TAU_MCP_CACHE moves the cache)"
    except _FetchError as error:
        problem = str(error)
    else:
        return root
    message = (
        f"cannot fetch the {release.suite} data: {problem}; name a checkout of {release.repository} with --data DIR"
    )
    raise InputError(without_passwords(message))


def without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def _download(release: Release, domain: str, root: Path) -> None:
    if not shutil.which("git"):
        raise _FetchError("git is not installed")
    prefix = f".{domain}.partial-"
    for left_by_a_crash in root.parent.glob(f"{prefix}*"):
        shutil.rmtree(left_by_a_crash, ignore_errors=True)
    with TemporaryDirectory(prefix=prefix, dir=root.parent, ignore_cleanup_errors=True) as scratch:
        tree = Path(scratch, "tree")
        _check_out(release, domain, tree)
        if missing := release.missing_from(tree, domain):
            raise _FetchError(f"commit {release.commit[:7]} came without {missing[0]}")
        (tree / ".git").rename(Path(scratch, "git"))
        tree.rename(root)


def _check_out(release: Release, domain: str, tree: Path) -> None:
    tree.mkdir()
    _git(tree, "init", "--template=")
    _git(tree, "remote", "add", "--", "origin", release.url)
    try:
        _git(tree, "ls-remote", "origin", "HEAD", seconds=_SECONDS_TO_ANSWER)
    except _FetchError as error:
        raise _FetchError(f"no network, or {release.url} cannot be reached ({error})") from None
    if sys.stderr.isatty():
        print(f"Fetching the {release.suite} data of {domain}, this once...", file=sys.stderr)
    (tree / ".git/info").mkdir(exist_ok=True)
    (tree / ".git/info/sparse-checkout").write_text("".join(f"/{name}\n" for name in release.files(domain)), "utf-8")
    _git(tree, "fetch", "--depth=1", "--filter=blob:none", "--no-tags", "origin", release.commit)
    _git(tree, "checkout", "--detach", release.commit)


def _git(folder: Path, *arguments: str, seconds: int = _SECONDS_TO_DOWNLOAD) -> None:
    settings = [part for name, value in _SETTINGS.items() for part in ("-c", f"{name}={value}")]
    environment = {name: value for name, value in os.environ.items() if name not in _CALLERS_REPOSITORY}
    try:
        subprocess.run(
            ["git", *settings, *arguments],
            cwd=folder,
            env=environment | {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1", "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise _FetchError(f"git gave no result in {seconds} seconds") from None
    except subprocess.CalledProcessError as error:
        causes = re.findall(r"(?m)^(?:fatal|error): (.*)", error.stderr)
        raise _FetchError(f"git: {causes[0] if causes else f'exit status {error.returncode}'}") from None
