"""`evaluator report`: one HTML file on one run, or on several side by side."""

import os
from argparse import Namespace
from pathlib import Path

from evaluator.cli import DONE, INCOMPLETE
from evaluator.cli.outputs import check_destination
from evaluator.formats import open_saved
from evaluator.reports.html import report
from evaluator.reports.terminal import notice, print_json
from evaluator.results.crashes import common_crash
from evaluator.storage.folder import REPORT_FILE
from servers.core.io.files import write_output
from servers.core.io.printing import plain


def run(args: Namespace) -> int:
    first, *others = args.paths
    out = Path(args.out or (first if first.is_dir() and not others else "."))
    if out.is_dir() or args.out.endswith(("/", os.sep)):
        out /= REPORT_FILE
    check_destination(out, *args.paths)
    runs = [open_saved(path, args.data, args.server, args.suite) for path in args.paths]
    write_output(out, report(runs))
    crashes = [(run, crash) for run in runs if (crash := common_crash(episode for episode, _ in run.episodes()))]
    for run, crash in crashes:
        notice("warning", f"{run.path} has no score, since every episode crashed: {crash}")
    if args.json:
        print_json({"report": str(out)})
    else:
        print(plain(str(out)))
    return INCOMPLETE if crashes else DONE
