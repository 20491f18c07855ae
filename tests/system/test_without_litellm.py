"""A run on a server that the user names never pays for importing litellm."""

import json
import subprocess
import sys

import pytest

from tests.support.model_server import is_agents, model_server, small_talk
from tests.support.runs import APPROVAL, judged_by, played_by

_RUN = "import sys; from evaluator.cli import main; main(sys.argv[1:]); print('litellm' in sys.modules)"


@pytest.mark.parametrize("model", ["hosted_vllm/my-model", "openai/gpt-4.1"])
def test_agent_user_judge_and_prices_need_no_litellm(model, judged):
    with model_server(small_talk) as server, model_server(lambda request: APPROVAL) as judge:
        flags = "run", "--server", "mock", "--json", *judged, *played_by(server, model), *judged_by(judge)
        words = [flag if isinstance(flag, str) else json.dumps(flag) for flag in flags]
        finished = subprocess.run([sys.executable, "-c", _RUN, *words], capture_output=True, text=True, check=True)
    printed, imported = finished.stdout.strip().rsplit("\n", 1)
    results = json.loads(printed)
    assert (results["graded"], any(map(is_agents, server.requests)), imported) == (3, True, "False")
    assert results["usage"]["judge"]["cost"] > 0 and "Unclosed" not in finished.stderr
