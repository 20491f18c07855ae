"""Runs the examples of the README and the docs. Blocks marked `sh` or `py` need a key, the network or a person.

A `text` block that directly follows a `bash` or `python` block is all that it prints, on either stream. In it, `...`
stands for any text, and a time for any time. Each page runs in a folder of its own, which has a copy of `examples/`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.data import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$(?:\n+```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL)
COMMANDS = {"bash": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
TIME = re.compile(r"\b\d[\d.,]* ?(?:ms|s|seconds?)\b|\d{4}-?\d\d-?\d\d[T_-]\d\d[:-]?\d\d[:-]?\d\d")


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def shows(shown, printed):
    shown, printed = (" ".join(TIME.sub("TIME", text).split()) for text in (shown, printed))
    return bool(re.fullmatch(".*".join(re.escape(part.strip()) for part in shown.split("...")), printed))


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [p for p in PAGES if any(kind in COMMANDS for kind, *_ in blocks(p))], ids=name_of)
def test_examples_run_and_print_what_is_shown(page):
    shutil.copytree(ROOT / "examples", "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"}
    for kind, code, shown in blocks(page):
        if file := re.match(r"# file: (\S+)\n", code):
            Path(file[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(file[1]).write_text(code if kind in ("python", "yaml", "toml") else code[file.end() :], "utf-8")
        elif kind in COMMANDS:
            finished = subprocess.run(
                [*COMMANDS[kind], code], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
            assert finished.returncode == 0, f"{code}\n{finished.stdout[-4000:]}"
            assert not shown or shows(shown, finished.stdout), f"{code}\nprinted:\n{finished.stdout[-4000:]}"


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("task 1 failed\n4 of 5 passed in 9.9 s", True),
        ("...\n4 of 5 ...", True),
        ("...\n5 of 5 ...", False),
        ("task 1 failed", False),
        ("4 of 5 ... task 1 ...", False),
    ],
)
def test_shown_output_may_differ_only_in_dots_and_times(shown, expected):
    assert shows(shown, "task 1  failed\n4 of 5 passed in 0.25 s\n") is expected


def test_links_lead_to_a_file_and_a_heading():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^):]+)\)", prose(page))]
    assert links
    assert [(name_of(page), link) for page, link in links if not leads_somewhere(page, link)] == []
