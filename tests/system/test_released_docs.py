"""A program that follows the docs of the release keeps working. Those docs are read from git's history."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.data import ROOT

RELEASE = "4984db7"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMANDS = {"bash": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, encoding="utf-8").stdout


def pages_with_examples():
    """Each is named as `git show` takes it."""
    found = shutil.which("git") and git("grep", "-lE", "^```(bash|python)$", RELEASE, "--", "README.md", "docs")
    no_history = pytest.mark.skip(reason=f"needs git, and a clone whose history holds commit {RELEASE}")
    return found.splitlines() if found else [pytest.param(None, marks=no_history)]


@pytest.mark.parametrize("page", pages_with_examples())
def test_the_examples_of_a_released_page_still_run(page):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    blocks = BLOCK.findall(git("show", page))
    assert blocks
    for kind, code in blocks:
        if file := re.match(r"# file: (\S+)\n", code):
            Path(file[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(file[1]).write_text(code if kind in ("python", "yaml", "toml") else code[file.end() :], "utf-8")
        elif kind in COMMANDS:
            finished = subprocess.run([*COMMANDS[kind], code], env=environment, capture_output=True, text=True)
            assert finished.returncode == 0, f"{code}\n{finished.stdout[-2000:]}\n{finished.stderr[-2000:]}"
