"""Real models' conversations, graded again and played again."""

import gzip
import json

import pytest

from evaluator.formats import open_saved
from tests.support.cli import evaluator
from tests.support.conformance import outline
from tests.support.data import shared
from tests.support.model_server import MODEL, model_server, says

PUBLISHED = {"1": 0.420, "2": 0.273, "3": 0.220, "4": 0.200}
GPT_4O = "tau1/historical_trajectories/gpt-4o-airline.json"


def simulations(path):
    return json.loads(gzip.decompress(path.read_bytes()))["simulations"]


def recorded_outline(info):
    return {
        "db": info["db_check"]["db_match"] if info.get("db_check") else True,
        "env_assertions": [check["met"] for check in info.get("env_assertions") or []],
        "actions": [check["action_match"] for check in info.get("action_checks") or []],
        "communicate": [check["met"] for check in info.get("communicate_checks") or []],
        "reward": info["reward"],
    }


@pytest.mark.parametrize(("domain", "count"), [("airline", 90), ("retail", 120), ("telecom", 120)])
def test_recorded_conversations_regrade_as_recorded_check_by_check(domain, count):
    found, recorded = {}, {}
    for path in shared("recorded").glob(f"{domain}-*.json.gz"):
        run = open_saved(path, str(shared("tau3")))
        for episode, _ in run.episodes():
            episode.judgements = None
            found[episode.id] = outline(run.grade(episode))
        recorded |= {simulation["id"]: recorded_outline(simulation["reward_info"]) for simulation in simulations(path)}
    assert len(found) == count
    assert found == recorded


@pytest.mark.parametrize(("name", "flags"), [("telecom-gpt-4o", []), ("telecom-solo-gpt-4.1", ["--solo"])])
def test_a_telecom_recording_played_live_gets_the_recorded_verdicts_and_so_does_its_export(name, flags):
    path, data = shared(f"recorded/{name}.json.gz"), shared("tau3")
    sides = ["--agent", f"replay:{path}", "--user", f"replay:{path}"]
    live = evaluator("run", "--server", "telecom", "--data", data, *sides, *flags, "--out", "run", "--json").json
    recorded = {simulation["task_id"]: simulation["reward_info"]["reward"] for simulation in simulations(path)}
    assert {episode["task_id"]: episode["reward"] for episode in live["episodes"]} == recorded

    assert evaluator("export", "run", "--format", "tau2", "--out", "export.json").status == 0
    assert evaluator("grade", "export.json", "--data", data, "--json").json["episodes"] == live["episodes"]


def test_the_published_scores_of_gpt_4o_come_out_of_a_regrade_that_sees_no_reward(tmp_path):
    conversations = json.loads(shared(GPT_4O).read_text("utf-8"))
    blind = [{**entry, "reward": None, "info": {"task": entry["info"]["task"]}} for entry in conversations]
    (tmp_path / "blind.json").write_text(json.dumps(blind))
    results = evaluator("grade", "blind.json", "--data", shared("tau1"), "--json").json
    assert [episode["reward"] for episode in results["episodes"]] == [entry["reward"] for entry in conversations]
    assert results["pass_hat_k"] == pytest.approx(PUBLISHED, abs=5e-4)


def test_the_published_scores_of_gpt_4o_come_out_of_a_live_run_through_litellm():
    conversations = json.loads(shared(GPT_4O).read_text("utf-8"))
    tasks = json.loads(shared("tau1/tau_bench/envs/airline/tasks_test.json").read_text("utf-8"))
    seeds = [626729, 373753, 361454, 1567]

    def play_back(request):
        """Several tasks open with the same words, so the user's lines carry the task's number."""
        system, *chat = request["messages"]
        takes = [entry for entry in conversations if entry["trial"] == seeds.index(request["seed"])]
        if "tools" in request:
            role, take = "assistant", next(t for t in takes if chat[0]["content"].endswith(f" [{t['task_id']}]"))
        else:
            matching = [take for take in takes if tasks[take["task_id"]]["instruction"] in system["content"]]
            role, take = "user", max(matching, key=lambda take: len(tasks[take["task_id"]]["instruction"]))
        line = [m for m in take["traj"] if m["role"] == role][sum(m["role"] == "assistant" for m in chat)]
        return line if role == "assistant" else says(f"{line['content']} [{take['task_id']}]")

    with model_server(play_back) as server:
        model = ["--agent", f"llm:{MODEL}", "--agent-llm-args", server.arguments]
        run = evaluator("run", "--server", "airline", "--data", shared("tau1"), *model, "--num-trials", 4, "--json")
    rewards = {(int(episode["task_id"]), episode["trial"]): episode["reward"] for episode in run.json["episodes"]}
    assert rewards == {(entry["task_id"], entry["trial"]): entry["reward"] for entry in conversations}
    assert run.json["pass_hat_k"] == pytest.approx(PUBLISHED, abs=5e-4)
