"""`evaluator data`: what official data is cached, and fetching it ahead of time."""

from argparse import Namespace
from typing import Any

from evaluator.cli import DONE
from evaluator.reports.terminal import print_json
from servers.core.errors import unknown
from servers.core.io.printing import plain
from servers.core.suites.official.digests import changed_files
from servers.core.suites.official.fetch import cache_folder, cached_root, fetch
from servers.core.suites.official.releases import RELEASES, Release


def run(args: Namespace) -> int:
    copies = [(r, domain) for r in RELEASES.values() if args.suite in (None, r.suite) for domain in r.domains]
    chosen = [(release, domain) for release, domain in copies if args.server in (None, domain, _server(domain))]
    if not chosen:
        raise unknown("server", args.server, sorted({_server(domain) for _, domain in copies}))
    if args.action == "fetch":
        for release, domain in chosen:
            fetch(release, domain)
    rows = [_row(release, domain) for release, domain in chosen]
    if args.json:
        print_json({"cache": str(cache_folder()), "data": rows})
        return DONE
    print(plain(f"Cache: {cache_folder()}"))
    for row in rows:
        print(plain("{suite}  {version:8} {server:8} {state:12} ".format(**row) + (row["folder"] or "")).rstrip())
    return DONE


def _row(release: Release, domain: str) -> dict[str, Any]:
    root = cached_root(release, domain)
    if not root.is_dir():
        state = "not fetched"
    elif release.missing_from(root, domain):
        state = "incomplete"
    else:
        state = "modified" if changed_files(release.suite, domain, root / release.domains_folder / domain) else "cached"
    return {
        "suite": release.suite,
        "version": release.version,
        "commit": release.commit,
        "server": _server(domain),
        "state": state,
        "folder": str(root) if root.is_dir() else None,
    }


def _server(domain: str) -> str:
    return domain.removesuffix("_knowledge")
