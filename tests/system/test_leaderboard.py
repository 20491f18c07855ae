"""tau2-bench's own validator exits with 0 on wrong scores and missing files, so these tests read what it prints."""

import subprocess

import pytest

from tests.support.cli import evaluator
from tests.support.installations import upstream
from tests.support.official_runs import official_run


@pytest.mark.parametrize(
    ("domains", "changes"),
    [
        (["airline", "retail", "telecom", "banking"], {"trials": 5}),
        (["airline"], {"agent": "cmd:python agent.py", "trials": 3, "priced": False}),
    ],
    ids=["standard", "custom"],
)
def test_tau2_bench_validates_the_package_without_a_warning(domains, changes):
    tau2 = upstream()
    for domain in domains:
        official_run(f"batch/{domain}", domain, **changes)
    folder = evaluator("export", "batch", "--format", "leaderboard").out.strip()
    command = [tau2.command, "submit", "validate", folder]
    printed = subprocess.run(command, env=tau2.environment, capture_output=True, text=True).stdout
    assert printed.count("Tasks validation") == len(domains), printed
    assert "metrics validation successful" in printed, printed
    assert "warning" not in printed.lower(), printed
    assert "\N{CROSS MARK}" not in printed, printed
