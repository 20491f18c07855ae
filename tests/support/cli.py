"""The `evaluator` command, run in this process."""

import io
import json
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from unittest.mock import patch

from evaluator import cli
from servers import airline, retail, telecom
from servers.core.suite import OWN_SUITES


def _generated_once(own_domain, generate):
    kept = {}

    def suite(domain, options):
        if domain is not own_domain or options.variant or options.settings or options.solo:
            return generate(domain, options)
        if options.grading_only not in kept:
            kept[options.grading_only] = generate(domain, options)
        return kept[options.grading_only]

    return suite


_parsers = cache(cli.build_parsers)
_SUITES = [
    (domain.suites, {name: _generated_once(domain, domain.suites[name]) for name in OWN_SUITES})
    for domain in (airline.DOMAIN, retail.DOMAIN, telecom.DOMAIN)
]


@contextmanager
def _sharing_what_never_changes():
    """Commands share their parsers and the larger generated suites, which cost more than most tests do."""
    with ExitStack() as stack:
        stack.enter_context(patch.object(cli, "build_parsers", _parsers))
        for suites, shared in _SUITES:
            stack.enter_context(patch.dict(suites, shared))
        yield


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refused(self, *words):
        """Whether it exited with status 2 and one line of error that holds all the words."""
        lines = [line for line in self.err.splitlines() if not line.startswith("warning: ")]
        return self.status == 2 and not self.out and len(lines) == 1 and all(word in lines[0] for word in words)


def evaluator(*arguments):
    """Dicts are passed as JSON, and everything else as text."""
    argv = [json.dumps(argument) if isinstance(argument, dict) else str(argument) for argument in arguments]
    with _sharing_what_never_changes(), redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            status = cli.main(argv)
        except SystemExit as exit_:
            status = exit_.code
    return Finished(status, out.getvalue(), err.getvalue())
