"""`evaluator run`: play an agent against a user on a suite's tasks, and grade each episode."""

from argparse import Namespace
from pathlib import Path

from evaluator.catalog import open_suite
from evaluator.cli import DONE
from evaluator.cli.config import apply_config
from evaluator.cli.outputs import check_outputs, finish, progress_bar, refuse_gate_on_default_agent
from evaluator.cli.parsers import build_parsers
from evaluator.options import RunOptions
from evaluator.reports.terminal import console, notice, print_json
from evaluator.run.batch import BatchPlan, Benchmark, Contender, RunStopped, each_agent, each_source
from evaluator.run.fork import ForkSource
from servers.core.errors import InputError
from servers.core.io.printing import plain
from servers.core.io.stopping import run_until_stopped
from servers.core.suites.loading import task_file
from servers.core.suites.source import SuiteSpec


def run(args: Namespace) -> int:
    if args.config:
        apply_config(args.config, build_parsers()[1]["run"], args)
    batch = _plan(args)
    plans = batch.plans.values()
    for plan in plans:
        tasks = task_file(plan.source.suite, plan.player.suite.domain)
        named = [Path(path) for path in (args.policy, args.baseline, args.config) if path]
        check_outputs(args, batch.folder, plan.folder.path, tasks, *named)
        if args.fail_under is not None:
            refuse_gate_on_default_agent(plan.header, "--fail-under")
    advice = batch.advice()
    for warning in advice:
        notice("warning", warning)
    if args.dry_run:
        return _show_estimate(batch, args.json)
    interactive = any(participant.interactive for plan in plans for participant in plan.player.participants)
    try:
        with progress_bar(batch.planned, hidden=interactive) as advance:
            results = run_until_stopped(lambda: batch.play(advance))
    except RunStopped as stopped:
        finish(stopped.results, args, already_said=advice)
        raise
    return finish(results, args, already_said=advice)


def _plan(args: Namespace) -> BatchPlan:
    agents = each_agent({name: value for name, value in vars(args).items() if name in RunOptions.model_fields})
    args.solo |= "llm_agent_solo" in (args.agent or [])
    sources = each_source(args.server, lambda name: SuiteSpec.from_arguments(name, args)) if args.server else []
    args.server = sources[0].server if sources else None
    if (original := ForkSource.named_in(agents[0], args.data, args.server, args.suite)) and len(sources) < 2:
        sources = [original.source({name: value for name in SuiteSpec.model_fields if (value := getattr(args, name))})]
    if not sources:
        raise InputError("name a domain with --server, or an episode to go on from with --from")
    benchmarks = [
        Benchmark(source, open_suite(source, grading_only=args.dry_run, may_reset=not args.dry_run))
        for source in sources
    ]
    return BatchPlan(benchmarks, [Contender(options) for options in agents], original, args.score)


def _show_estimate(batch: BatchPlan, as_json: bool) -> int:
    estimate = batch.estimate()
    if as_json:
        print_json(estimate.model_dump())
    else:
        console().print(plain("\n".join(estimate.lines())))
    return DONE
