"""Flags that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from servers.core.suites.source import SuiteSpec, add_suite_arguments


def add_server(parser: ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "--server",
        "--domain",
        required=required,
        metavar="NAME",
        help="airline, retail, telecom, banking, mock, or a domain of your own as MODULE:NAME",
    )


def add_source(parser: ArgumentParser, required: bool = True) -> None:
    add_server(parser, required)
    add_suite_arguments(parser)


def source_of(args: Namespace) -> SuiteSpec:
    return SuiteSpec.from_arguments(args.server, args)


def add_selection(parser: ArgumentParser) -> None:
    """Gives `split`, `task_ids` and `num_tasks`: the arguments of `Suite.select`."""
    add = parser.add_argument_group("tasks").add_argument
    add("--task-split-name", "--split", dest="split", metavar="NAME", help="base (the default), train, test, ...")
    add("--task-ids", action="extend", nargs="+", metavar="ID", help="only these tasks")
    add("--num-tasks", type=positive, metavar="N", help="only the first N")


def add_saved_input(parser: ArgumentParser) -> None:
    """For commands that read a run folder or a results file."""
    add = parser.add_argument
    add("--data", metavar="DIR", help="the official data, if it is not where the run found it")
    add("--server", "--domain", metavar="NAME", help="the domain, for a file that does not name it")
    add("--suite", metavar="NAME|FILE", help="the tasks, for a file that does not hold them (default: tau3)")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--json", action="store_true", help="print one JSON object, and nothing else, on standard output"
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)
