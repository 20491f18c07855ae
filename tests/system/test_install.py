"""The package as users get it. Its dependencies are borrowed from this environment, so no network is needed."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from evaluator.catalog import OURS
from tests.support.data import ROOT

ASCII_ONLY = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def pip(*arguments):
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *options], check=True)


def wheel(folder):
    pip("wheel", ROOT, "--wheel-dir", folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git and a clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize(("package", "servers"), [(wheel, OURS), (git_url, ["airline"])])
def test_an_install_runs_from_an_empty_folder_in_an_ascii_locale(tmp_path, package, servers):
    site, empty = tmp_path / "site", tmp_path / "empty"
    empty.mkdir()
    pip("install", package(tmp_path), "--target", site)
    # -S leaves out the .pth file that points at this checkout.
    environment = ASCII_ONLY | {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    for server in servers:
        command = [sys.executable, "-S", site / "bin" / "evaluator", "run", "--server", server, "--json"]
        finished = subprocess.run(command, cwd=empty, env=environment, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stderr
        assert json.loads(finished.stdout)["pass_hat_k"] == {"1": 1}
    assert len(list(empty.glob("runs/*/report.html"))) == len(servers)
