"""`evaluator audit`: find tasks that cannot be solved, or that pass without being solved."""

from argparse import Namespace
from concurrent.futures import BrokenExecutor
from dataclasses import asdict

from evaluator.audit.parallel import audit_all
from evaluator.catalog import open_suite
from evaluator.cli import DONE, GATE_MISSED, INCOMPLETE
from evaluator.reports.terminal import notice, print_json
from servers.core.errors import InputError
from servers.core.io.printing import plain
from servers.core.suites.source import SuiteSpec, is_installed


def run(args: Namespace) -> int:
    if is_installed(args.server):
        raise InputError(
            f"audit cannot check {args.server}; `evaluator run` with no --agent plays its reference actions"
        )
    suite = open_suite(SuiteSpec.from_arguments(args.server, args), grading_only=True)
    tasks = suite.select(args.split, args.task_ids, args.num_tasks)
    try:
        findings = audit_all(suite, tasks, args.jobs)
    except BrokenExecutor:
        notice("error", "a process of the audit died, perhaps for lack of memory; try --jobs 1")
        return INCOMPLETE
    clean = len(tasks) - len({finding.task_id for finding in findings})
    unchecked = sum(finding.kind == "not_checked" for finding in findings)
    if args.json:
        counts = {"audited": len(tasks), "clean": clean, "not_checked": unchecked}
        print_json(counts | {"findings": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            print(plain(f"task {finding.task_id}: {finding.kind}: {finding.detail}"))
        for kind in sorted({finding.kind for finding in findings}):
            print(f"{kind}: {len({finding.task_id for finding in findings if finding.kind == kind})} tasks")
        print(f"{clean} of {len(tasks)} tasks are clean" + (f", and {unchecked} not checked" if unchecked else ""))
    return GATE_MISSED if findings and args.fail_on_findings else DONE
