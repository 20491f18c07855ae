"""`evaluator export --format leaderboard`, which writes folders where the other formats write one file."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from evaluator.cli import DONE
from evaluator.formats.leaderboard import Submitter, advice, write_packages
from evaluator.formats.leaderboard_rules import checked_entries
from evaluator.formats.several import open_all
from evaluator.reports.terminal import notice
from servers.core.errors import InputError, validating
from servers.core.io.printing import plain


def export_leaderboard(paths: Sequence[Path], args: Namespace) -> int:
    """Prints the folder of each agent's package."""
    out = args.out or Path("leaderboard")
    if out == Path("-") or out.is_file():
        raise InputError(f"{out}: cannot be written: a leaderboard package is a folder")
    with validating("--submission: "):
        about = Submitter.model_validate(args.submission or {})
    agents = checked_entries(list(open_all(paths, args.data, args.server, args.suite).values()))
    for folder, entries in zip(write_packages(agents, about, out), agents, strict=True):
        print(plain(str(folder)))
        for text in advice(entries, about):
            notice("note", f"{folder.name}: {text}")
    return DONE
