"""What a real tau2-bench makes of episodes that were played under `--stress`."""

import json
import subprocess
from pathlib import Path

from tests.support.cli import evaluator
from tests.support.installations import upstream

STRESS = ["--stress", "unavailable=0.4", "lost_reply=0.4", "planted=0.2", "distractors"]
GRADE = """
import json
from pathlib import Path
from tau2.data_model.simulation import Results
from tau2.evaluator.evaluator import EvaluationType, evaluate_simulation
results = Results.load(Path("out.json"))
tasks = {task.id: task for task in results.tasks}
print(json.dumps([
    evaluate_simulation(each, tasks[each.task_id], EvaluationType.ENV, False, "airline").reward
    for each in results.simulations
]))
"""


def test_tau2_bench_replays_a_lost_write_and_not_a_blocked_one():
    """A blocked booking that it carried out would be a second one, and a result that differs makes it raise."""
    tau2 = upstream()
    where = ["--server", "airline", "--suite", "tau3", "--data", tau2.data.parent]
    played = evaluator("run", *where, "--task-ids", 8, "--num-trials", 6, *STRESS, "--out", "run", "--json").json
    assert played["mean_reward"] == 1
    assert evaluator("export", "run", "--format", "tau2", "--out", "out.json").status == 0
    assert all(played["stress_hits"][kind] for kind in ("unavailable", "lost_reply", "planted"))
    assert "not_run__book_reservation" in Path("out.json").read_text()
    theirs = subprocess.run([tau2.python, "-c", GRADE], env=tau2.environment, capture_output=True, text=True)
    assert theirs.returncode == 0, theirs.stderr[-2000:]
    assert json.loads(theirs.stdout.splitlines()[-1]) == [1] * 6
