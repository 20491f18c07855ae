"""`evaluator run`: play an agent against a user on a suite's tasks, and grade each episode."""

from argparse import Namespace
from pathlib import Path

from evaluator.catalog import open_suite
from evaluator.cli import DONE
from evaluator.cli.outputs import check_outputs, finish, progress_bar, refuse_gate_on_default_agent
from evaluator.options import RunOptions
from evaluator.reports.terminal import console, notice, print_json
from evaluator.run.fork import ForkSource
from evaluator.run.plan import RunPlan
from evaluator.run.run import RunStopped, execute
from evaluator.run.stopping import run_until_stopped
from servers.core.errors import InputError
from servers.core.io.printing import plain
from servers.core.suites.loading import task_file
from servers.core.suites.source import SuiteSpec


def run(args: Namespace) -> int:
    given = {name: value for name, value in vars(args).items() if name in RunOptions.model_fields}
    options = RunOptions.of(**given)
    original = ForkSource.named_in(options, args.data, args.server, args.suite)
    source = _source(args, original)
    suite = open_suite(source, grading_only=args.dry_run)
    plan = RunPlan(source, suite, options, original=original)
    check_outputs(args, plan.folder.path, task_file(source.suite, suite.domain), args.policy and Path(args.policy))
    if args.fail_under is not None:
        refuse_gate_on_default_agent(plan.header, "--fail-under")
    advice = list(plan.advice())
    for warning in advice:
        notice("warning", warning)
    if args.dry_run:
        return _show_estimate(plan, args.json)
    interactive = any(participant.interactive for participant in plan.player.participants)
    try:
        with progress_bar(plan.header.planned, hidden=interactive) as advance:
            results = run_until_stopped(lambda: execute(plan, advance))
    except RunStopped as stopped:
        finish(stopped.results, args, already_said=advice)
        raise
    return finish(results, args, already_said=advice)


def _show_estimate(plan: RunPlan, as_json: bool) -> int:
    estimate = plan.estimate()
    if as_json:
        print_json(estimate.model_dump())
    else:
        console().print(plain("\n".join(estimate.lines())))
    return DONE


def _source(args: Namespace, original: ForkSource | None) -> SuiteSpec:
    args.solo |= args.agent == "llm_agent_solo"
    if original:
        return original.source({name: value for name in SuiteSpec.model_fields if (value := getattr(args, name))})
    if not args.server:
        raise InputError("name a domain with --server, or an episode to go on from with --from")
    return SuiteSpec.from_arguments(args.server, args)
