"""The `evaluator` command, run in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

from evaluator.cli import main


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
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            status = main(argv)
        except SystemExit as exit_:
            status = exit_.code
    return Finished(status, out.getvalue(), err.getvalue())
