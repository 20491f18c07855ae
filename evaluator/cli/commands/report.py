"""`evaluator report`: one HTML file on one run, or on several side by side."""

import os
from argparse import Namespace
from pathlib import Path

from evaluator.cli import DONE, INCOMPLETE
from evaluator.cli.outputs import check_destination
from evaluator.formats.several import open_all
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
    runs = open_all(args.paths, args.data, args.server, args.suite)
    write_output(out, report(runs))
    crashes = [(run, crash) for run in runs.values() if (crash := common_crash(each for each, _ in run.episodes()))]
    for run, crash in crashes:
        notice("warning", f"{run.path} has no score, since every episode crashed: {crash}")
    if args.json:
        print_json({"report": str(out)})
    else:
        print(plain(str(out)))
    return INCOMPLETE if crashes else DONE
