"""`evaluator run`: play an agent against a user on a suite's tasks, and grade each episode."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from evaluator.catalog import open_suite
from evaluator.cli import DONE
from evaluator.cli.flags import add_selection, add_source, positive, source_of
from evaluator.cli.outputs import add_outputs, check_outputs, finish, progress_bar, refuse_gate_on_default_agent
from evaluator.options import RunOptions
from evaluator.reports.terminal import console, notice, plain, print_json
from evaluator.run.fork import ForkSource
from evaluator.run.participants import AGENTS, USERS
from evaluator.run.run import Run, RunStopped
from evaluator.run.stopping import run_until_stopped
from servers.core.errors import InputError
from servers.core.suites.loading import task_file
from servers.core.suites.source import SuiteSpec, json_object


def add_arguments(parser: ArgumentParser) -> None:
    add_source(parser, required=False)
    add_selection(parser)

    add = parser.add_argument_group("participants").add_argument
    add("--agent", metavar="SPEC", help=f"{', '.join(AGENTS)} (default: reference, a self-check)")
    add("--user", metavar="SPEC", help=f"{', '.join(USERS)} (default: the agent's model, or else scripted)")
    add("--judge", metavar="MODEL|none", help="for natural-language assertions (default: the user's model)")
    for role in ("agent", "user"):
        add(f"--{role}-llm", metavar="MODEL", help=f"the {role}'s model, by its litellm name")
    for role in ("agent", "user", "judge"):
        add(f"--{role}-llm-args", type=json_object, metavar="JSON", help="such as api_base and temperature")
    add("--policy", metavar="FILE", help="what the agent is told, in place of the suite's policy")

    add = parser.add_argument_group("forks").add_argument
    add("--from", dest="fork_from", metavar="RUN:EPISODE", help="go on from a saved episode, with its options")
    add("--at-turn", type=positive, metavar="N", help="the first turn to play anew, as `show` numbers them")

    add = parser.add_argument_group("agents with an MCP client of their own").add_argument
    add("--agent-env", action="extend", nargs="+", metavar="NAME[=VALUE]", help="for its otherwise empty environment")
    add("--agent-continue", metavar="COMMAND", help="a chat: agent's command for its later turns")
    add("--agent-python", metavar="PATH", help="a python: agent's interpreter (default: this one)")
    add("--agent-timeout", type=float, metavar="SECONDS", help="with no reply or call (default: 300; external: 1800)")
    add("--listen", metavar="[HOST:]PORT", help="for the episodes' URLs (default: a free port on loopback)")
    add("--public-url", metavar="URL", help="where agents reach that port, such as a tunnel's address")

    add = parser.add_argument_group("episodes").add_argument
    add("--num-trials", type=positive, metavar="N", help="episodes for each task (default: 1)")
    add("--seed", type=int, metavar="N", help="from which each trial's seed is drawn (default: 300)")
    add("--max-steps", type=positive, metavar="N", help="default: the suite's, 200")
    add("--max-errors", type=positive, metavar="N", help="failed tool calls (default: the suite's, 10)")
    add("--timeout", type=float, metavar="SECONDS", help="for one episode")
    add("--max-concurrency", type=positive, metavar="N", help="episodes at once (default: 8)")
    add("--ray", metavar="local|ADDRESS", help="play them on Ray workers: of this machine, or of a cluster")

    add = parser.add_argument_group("spending").add_argument
    add("--dry-run", action="store_true", help="estimate requests, tokens and cost, and run nothing")
    add("--max-cost", type=float, metavar="DOLLARS", help="for agent, user and judge, earlier attempts included")
    add("--max-rpm", type=float, metavar="N", help="model requests a minute, for the whole run")
    add("--cache", metavar="DIR", help="keep model replies here, and reuse them")

    add = parser.add_argument_group("results").add_argument
    add("--out", "--save-to", metavar="DIR", help="the run folder (default: a new one in ./runs)")
    add("--resume", "--auto-resume", action="store_true", help="run only what is missing or errored in --out")
    add_outputs(parser)


def run(args: Namespace) -> int:
    given = {name: value for name, value in vars(args).items() if name in RunOptions.model_fields}
    options = RunOptions.of(**given)
    original = ForkSource.named_in(options, args.data, args.server, args.suite)
    source = _source(args, original)
    suite = open_suite(source, grading_only=args.dry_run)
    planned = Run(source, suite, options, original=original)
    check_outputs(args, planned.folder.path, task_file(source.suite, suite.domain), args.policy and Path(args.policy))
    if args.fail_under is not None:
        refuse_gate_on_default_agent(planned.header, "--fail-under")
    advice = list(planned.advice())
    for warning in advice:
        notice("warning", warning)
    if args.dry_run:
        return _show_estimate(planned, args.json)
    interactive = any(participant.interactive for participant in planned.arena.participants)
    try:
        with progress_bar(planned.header.planned, hidden=interactive) as advance:
            results = run_until_stopped(lambda: planned.execute(advance))
    except RunStopped as stopped:
        finish(stopped.results, args, already_said=advice)
        raise
    return finish(results, args, already_said=advice)


def _show_estimate(planned: Run, as_json: bool) -> int:
    estimate = planned.estimate()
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
    return source_of(args)
