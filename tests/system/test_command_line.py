"""What only a process of its own can show: its imports, its streams, its locale and its hash seed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import evaluator
from tests.support.data import ROOT


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_help_imports_nothing_that_does_the_work():
    finished = python("-X", "importtime", "-m", "evaluator", "run", "--help")
    imported = {line.split("|")[-1].strip() for line in finished.stderr.splitlines()}
    assert finished.returncode == 0
    assert "evaluator.cli" in imported
    assert not imported & {"litellm", "mcp", "rich", "anyio", "client.keys", "servers.core.world"}


def test_importing_evaluator_names_a_file_that_shadows_one_of_our_packages(tmp_path):
    (tmp_path / "client.py").touch()
    assert f"{tmp_path / 'client.py'} hides" in python("-c", "import evaluator").stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(("redirection", "status"), [(">&-", 2), (">/dev/full", 2), ("", 1)])
def test_files_are_written_whatever_becomes_of_standard_output(redirection, status):
    """With no redirection it is a pipe that nobody reads, which must not hide the missed gate."""
    reader, writer = os.pipe()
    os.close(reader)
    command = f'"$0" -m evaluator run --server mock --agent noop --fail-under 1 --json --junit junit.xml {redirection}'
    done = subprocess.run(["sh", "-c", command, sys.executable], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, "Traceback" in done.stderr, Path("junit.xml").exists()) == (status, False, True)
    assert ("standard output cannot be written" in done.stderr) == (status == 2)


def test_a_seed_gives_the_same_bytes_in_any_process(tmp_path):
    def generated(hash_seed):
        command = [
            "-m",
            "evaluator",
            "tasks",
            "generate",
            "--server",
            "retail",
            "--seed",
            "1",
            "--out",
            tmp_path / "t.json",
        ]
        subprocess.run([sys.executable, *command], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": hash_seed}, check=True)
        return (tmp_path / "t.json").read_bytes()

    assert generated("1") == generated("2")


def test_an_export_to_standard_output_is_utf_8_in_any_locale():
    evaluator("run", "--server", "mock", "--out", "run")
    file = evaluator("export", "run").json
    del file["simulations"][0]["info"]
    file["simulations"][0]["id"] = "Noë"
    Path("file.json").write_text(json.dumps(file))
    command = [sys.executable, "-m", "evaluator", "export", "file.json", "--format", "csv"]
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Noë".encode() in subprocess.check_output(command, env=os.environ | locale)
