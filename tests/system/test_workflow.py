"""Runs the shell steps of the example workflow, on main and then on a pull request. GitHub itself is not reached."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.data import ROOT

STEPS = yaml.safe_load((ROOT / "examples/github-workflow.yml").read_text())["jobs"]["benchmark"]["steps"]


def job(event, agent):
    """Gives the status of the run, and the job's summary."""
    Path("tau.toml").write_text(f'server = "mock"\nagent = "{agent}"\n')
    summary, scripts = Path(event, "step-summary"), {step.get("name"): step.get("run") for step in STEPS}
    summary.parent.mkdir(exist_ok=True)
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_EVENT_NAME": event,
        "GITHUB_STEP_SUMMARY": str(summary),
        "RUNNER_TEMP": event,
    }
    status, _ = (
        subprocess.run(["bash", "-e", "-c", scripts[name]], env=os.environ | environment, check=False).returncode
        for name in ("Run the agent", "Show the summary")
    )
    return status, summary.read_text()


def test_a_pull_request_that_breaks_the_agent_fails_against_the_run_of_main():
    status, summary = job("push", f"python:{ROOT / 'examples/todo_agent.py'}:agent")
    assert (status, "4 of 5 passed" in summary) == (0, True)
    shutil.copytree("push/run", "pull_request/baseline")
    status, summary = job("pull_request", "noop")
    assert (status, summary.startswith("## Gate missed")) == (1, True)
