"""With one scripted model, `--server tau2:DOMAIN` sends what `tau2 run` sends, and gives the same rewards."""

import json
import subprocess

from tests.support.cli import evaluator
from tests.support.installations import fork, upstream
from tests.support.model_server import KEY, calls, model_server, says

AGENT, USER, JUDGE = "gpt-4.1", "gpt-4o", "gpt-4.1-2025-04-14"
CASES = {
    "airline": ["11", "12"],
    "retail": ["2", "5"],
    "telecom": None,
    "banking_knowledge": ["task_001", "task_005"],
}
_RUN_EACH = """
import json, sys
from tau2.cli import main
for arguments in json.loads(sys.argv[1]):
    sys.argv = ["tau2", "run", *arguments]
    main()
"""
"""Its command line, once for each domain, in one process, since importing it is most of the cost."""


class Script:
    """Plays the first task of each domain by its reference actions, after some mistakes, and gives up on the second."""

    def __init__(self, tasks):
        self.tasks, self.first_prompts = tasks, {}

    def __call__(self, request):
        if request["model"] == JUDGE:
            return says(json.dumps({"results": [{"expectedOutcome": "it", "reasoning": "so", "metExpectation": True}]}))
        if request["model"] == USER:
            return self._as_user(request["messages"])
        case = request["messages"][2]["content"].split()[-1]
        return self._line(request["messages"][2:], self._agents_lines(case))

    def _as_user(self, messages):
        case = next(name for name, task in self.tasks.items() if _is_about(messages[0]["content"], task))
        actions = [calls((a["name"], a["arguments"])) for a in self._actions(case, "user")]
        return self._line(messages, [says(f"Héllo, this is {case}"), *actions, says("Done."), says("###STOP###")])

    def _agents_lines(self, case):
        mistakes = calls(("no_such_tool", {}), ("transfer_to_human_agents", {"wrong": 1.5}), text="One moment.")
        actions = [calls((a["name"], a["arguments"])) for a in self._actions(case, "assistant")]
        facts = self.tasks[case]["evaluation_criteria"].get("communicate_info") or []
        return [mistakes, *actions, says("Your turn."), says(" ".join(["All done.", *facts]))]

    def _actions(self, case, requestor):
        actions = self.tasks[case]["evaluation_criteria"]["actions"] if case.endswith("-0") else []
        return [action for action in actions if action.get("requestor", "assistant") == requestor]

    def _line(self, messages, lines):
        return lines[sum(message["role"] == "assistant" for message in messages)]


def _is_about(prompt, task):
    told = task["user_scenario"]["instructions"]
    parts = [task["user_scenario"].get("persona"), *([told] if isinstance(told, str) else told.values())]
    return all(line.strip() in prompt for part in parts for line in (part or "").splitlines())


def _chosen_tasks(data, domain):
    folder = data / "tau2/domains" / domain
    if domain == "banking_knowledge":
        return [json.loads((folder / f"tasks/{name}.json").read_text("utf-8")) for name in CASES[domain]]
    tasks = json.loads((folder / "tasks.json").read_text("utf-8"))
    if ids := CASES[domain]:
        return [task for task in tasks if task["id"] in ids]
    base = json.loads((folder / "split_tasks.json").read_text("utf-8"))["base"]
    return [task for task in tasks if task["id"] in (base[0], base[-1])]


def _flags(domain, tasks):
    models = ["--agent-llm", f"openai/{AGENT}", "--user-llm", f"openai/{USER}", "--max-concurrency", "2"]
    retrieval = ["--retrieval-config", "bm25"] if domain == "banking_knowledge" else []
    return [*models, *retrieval, "--task-ids", *(task["id"] for task in tasks)]


def _in_order(requests):
    return sorted(requests, key=lambda request: json.dumps(request, sort_keys=True))


def test_every_request_and_reward_is_that_of_tau2_run(tmp_path, monkeypatch):
    installed = upstream()
    chosen = {domain: _chosen_tasks(installed.data, domain) for domain in CASES}
    script = Script({f"{domain}-{n}": task for domain, tasks in chosen.items() for n, task in enumerate(tasks)})
    with model_server(script) as model:
        address = {"OPENAI_API_BASE": model.url, "OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": KEY}
        runs = [["--domain", d, *_flags(d, tasks), "--save-to", str(tmp_path / d)] for d, tasks in chosen.items()]
        command = [installed.python, "-c", _RUN_EACH, json.dumps(runs)]
        subprocess.run(command, env=installed.environment | address, check=True, capture_output=True, timeout=600)
        theirs, model.requests[:] = list(model.requests), []
        for name, value in address.items():
            monkeypatch.setenv(name, value)
        for domain, tasks in chosen.items():
            where = ["--server", f"tau2:{domain}", "--server-python", installed.python, "--data", installed.data]
            results = evaluator("run", *where, *_flags(domain, tasks), "--judge", JUDGE, "--json").json
            saved = json.loads((tmp_path / domain / "results.json").read_text("utf-8"))["simulations"]
            rewards = {episode["task_id"]: episode["reward"] for episode in results["episodes"]}
            assert rewards == {each["task_id"]: each["reward_info"]["reward"] for each in saved}
            assert [rewards[task["id"]] for task in tasks] == [1, 0]
            assert (results["suite"]["name"], results["suite"]["version"]) == ("tau2", "1.0.1")
    assert {request["model"] for request in theirs} == {AGENT, USER, JUDGE}
    assert _in_order(model.requests) == _in_order(theirs)


def test_a_forks_own_domain_passes_its_reference_actions():
    installed = fork()
    where = ["--server", "tau2:hospitality", "--server-python", installed.python, "--data", installed.data]
    results = evaluator("run", *where, "--json").json
    assert (results["graded"], results["mean_reward"], results["suite"]["version"]) == (25, 1, "1.0.0")
