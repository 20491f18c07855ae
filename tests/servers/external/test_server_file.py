"""Mistakes in the TOML file are named before anything starts."""

from pathlib import Path

import pytest

from tests.support.cli import evaluator

COPIED = 'command = "serve {state}"\nstate = "seed.db"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "give the `command`"),
        ("command = ", "not valid TOML"),
        (COPIED + 'polcy = "a"', "unknown key 'polcy'"),
        (COPIED + "timeout = 0", "timeout: Input should be greater than 0"),
        (COPIED + 'ignore = ["log"]', "must begin with a slash"),
        (COPIED + 'url = "http://127.0.0.1:1/mcp"', "needs {port}"),
        (COPIED + 'policy = "absent.md"', "absent.md: cannot be read"),
        (COPIED, "seed.db: cannot be read"),
        ('command = "serve"\nstate = "seed.db"', "put {state} in"),
        ('command = "serve"\nreset = "true"', "both a `reset` and a `snapshot`"),
        ('url = "http://127.0.0.1:1/mcp"\nstate = "seed.db"', "a running server cannot be given a copy"),
        ('command = ["serve", "{state}"]\nstate = "own.toml"', "add a `snapshot` command"),
    ],
)
def test_a_mistake_is_named(text, words):
    Path("own.toml").write_text(text)
    assert evaluator("tasks", "--server", "own.toml").refused(words)
