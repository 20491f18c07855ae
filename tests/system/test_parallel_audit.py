"""The audit on several processes."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.data import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the audit forks only on Linux")

DOMAIN = """
import os, time
from servers.core import Domain, Suite, Task, World, tool

@tool("read")
def look(world: World) -> str:
    {body}
    return "Nothing"

def builtin(domain, options):
    criteria = dict(actions=[dict(name="look")])
    tasks = [Task(id=str(n), user_scenario=dict(instructions="Look."), evaluation_criteria=criteria) for n in range(90)]
    return Suite(domain, dict(), "Look.", tasks)

DOMAIN = Domain("idle", dict(), [look], suites=dict(builtin=builtin))
"""
SAY_PID = "os.write(2, b'%d\\n' % os.getpid())"


def start_audit(body, jobs):
    Path("idle.py").write_text(DOMAIN.format(body=body))
    return subprocess.Popen(
        [sys.executable, "-m", "evaluator", "audit", "--server", "idle:DOMAIN", "--json", "--jobs", str(jobs)],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


@pytest.mark.parametrize("jobs", [1, 3])
def test_findings_come_in_the_order_of_the_tasks(jobs):
    audit = start_audit(SAY_PID, jobs)
    out, pids = audit.communicate(timeout=120)
    assert [finding["task_id"] for finding in json.loads(out)["findings"]] == [str(n) for n in range(90)]
    assert (str(audit.pid) in pids.split()) == (jobs == 1)


def test_the_death_of_a_worker_is_named():
    audit = start_audit("os._exit(9)", 2)
    out, err = audit.communicate(timeout=120)
    assert (audit.returncode, out, len(err.splitlines())) == (3, "", 1)
    assert "--jobs 1" in err


@pytest.mark.parametrize(
    ("send", "number", "status", "said"),
    [(os.killpg, signal.SIGINT, 130, "interrupted\n"), (os.kill, signal.SIGKILL, -9, "")],
)
def test_no_worker_outlives_the_audit(send, number, status, said):
    audit = start_audit(f"{SAY_PID}; time.sleep(600)", 2)
    assert len({int(audit.stderr.readline()) for _ in range(2)}) == 2
    send(audit.pid, number)
    _, err = audit.communicate(timeout=120)  # the pipes stay open for as long as a worker lives
    assert (audit.returncode, err) == (status, said)
