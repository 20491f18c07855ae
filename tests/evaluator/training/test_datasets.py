"""`export --format chat` and `--format preference`."""

import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator import Harness, TauBench
from evaluator.formats.datasets.schemas import inlined
from tests.support.cli import evaluator
from tests.support.model_server import MODEL, Failure, calls, in_turn, model_server, says
from tests.support.runs import run, saved_lines

LOOK, ASK, BYE = calls(("get_users", {})), says("Shall I go ahead?"), says("That is all taken care of.")
FIRST = TauBench("mock").tasks()[0]
ADD = FIRST.actions[-1]
WRITE, WRONG = (calls((ADD.name, ADD.arguments | changed)) for changed in ({}, {"title": "Other"}))


def export(*arguments, form="chat"):
    done = evaluator("export", *arguments, "--format", form)
    assert done.status == 0, done.err
    return [json.loads(line) for line in done.out.splitlines()], done.err


def play(out, *replies, **options):
    """A run of the first task as a `train` task, by a model that gives these replies."""
    Path("one.json").write_text(FIRST.model_copy(update={"split": "train"}).model_dump_json(exclude_none=True))
    with model_server(in_turn(*replies)) as server:
        options |= {"agent_llm_args": server.arguments | {"num_retries": 0}, "out": out}
        Harness(f"llm:{MODEL}", TauBench("mock", suite="one.json"), user="scripted", **options).run()


def with_verdict(folder, **fields):
    lines = [json.loads(line) for line in saved_lines(folder)]
    changed = (json.dumps(line | {"verdict": line["verdict"] | fields}) + "\n" for line in lines)
    Path(folder, "episodes.jsonl").write_text("".join(changed))


def test_test_tasks_are_left_out_and_counted_unless_split_chooses_them():
    run()
    lines, said = export("run")
    assert [(line["domain"], line["split"], line["conduct"]) for line in lines] == [("mock", "train", [])] * 4
    assert "left out 1 episode of `test` tasks; `--split all`" in said
    lines, said = export("run", "--split", "test")
    assert [line["split"] for line in lines] == ["test"] and "4 episodes of tasks outside" in said
    for flags in (["--split=all"], ["--split=base"], ["--split=train", "--split=test"]):
        lines, said = export("run", *flags)
        assert len(lines) == 5 and "let in 1 episode" in said
    assert evaluator("export", "run", "--format=chat", "--split=trian").refused("trian", "train")
    assert evaluator("export", "run", "--split=train").refused("--format chat or preference")


def test_a_results_file_takes_its_splits_from_the_scenarios_and_not_from_the_ids():
    run()
    results = evaluator("export", "run").json
    for task in results["tasks"]:
        task.pop("split", None)
    results["tasks"][1]["user_scenario"]["persona"] = "From another release."
    Path("results.json").write_text(json.dumps(results))
    lines, said = export("results.json")
    assert len(lines) == 3 and "1 episode of `test`" in said and "1 episode of tasks that may be test tasks" in said
    assert [line["task_id"] for line in export("results.json", "--split=unknown")[0]] == ["1"]


def test_tasks_of_your_own_that_name_no_split_are_kept():
    tasks = [task.model_dump(exclude_none=True, exclude={"split"}) for task in TauBench("mock").tasks()]
    Path("mine.json").write_text(json.dumps(tasks))
    run("--suite", "mine.json")
    assert [line["split"] for line in export("run")[0]] == [None] * 5


def test_only_passes_keeps_one_clean_copy_of_each_conversation_in_a_batch():
    play("batch/clean", LOOK, ASK, WRITE, BYE, num_trials=2)
    play("batch/again", LOOK, ASK, WRITE, BYE)
    play("batch/hasty", LOOK, WRITE, BYE)
    play("batch/garbled", LOOK, calls(("get_users", "{")), ASK, WRITE, BYE)
    play("batch/wrong", LOOK, ASK, WRONG, BYE)
    with_verdict("batch/hasty", conduct=["no_confirmation: create_task was called with no yes"])
    assert sum(bool(line["conduct"]) for line in export("batch")[0]) == 1
    lines, said = export("batch", "--only-passes")
    assert [(line["reward"], line["conduct"]) for line in lines] == [(1, [])]
    for words in ("2 episodes that repeated", "1 episode that failed", "a conduct warning", "malformed reply"):
        assert words in said


def test_a_failure_is_paired_with_the_pass_that_it_parts_from_last():
    play("batch/a", ASK, LOOK, WRITE, BYE)
    play("batch/b", LOOK, ASK, WRONG, BYE, num_trials=2)
    play("batch/c", LOOK, ASK, WRITE, BYE)
    [pair], _ = export("batch", form="preference")
    assert [message["role"] for message in pair["prompt"]][2:] == ["user", "assistant", "tool", "assistant", "user"]
    chosen, rejected = (pair[side][0]["tool_calls"][0]["function"]["arguments"] for side in ("chosen", "rejected"))
    assert (chosen, rejected["title"]) == (ADD.arguments, "Other")
    assert pair["chosen"][-1]["role"] == pair["rejected"][-1]["role"] == "assistant"
    assert (pair["domain"], pair["split"], pair["tools"]) == ("mock", "train", export("batch/a")[0][0]["tools"])


def test_only_the_agents_own_failures_under_the_same_conditions_are_rejected():
    play("batch/pass", LOOK, ASK, WRITE, BYE)
    play("batch/outage", LOOK, Failure(500))
    play("batch/stressed", LOOK, ASK, WRONG, BYE, stress=["planted=0.001"])
    play("batch/customer", LOOK, ASK, WRONG, BYE)
    assert len(export("batch", form="preference")[0]) == 1
    with_verdict("batch/customer", cause="simulator_fault")
    lines, said = export("batch", form="preference")
    assert not lines
    for words in ("with no reward", "fault of the simulated user", "did not part", "the export is empty"):
        assert words in said


@pytest.mark.parametrize("domain", ["airline", "telecom"])
@pytest.mark.slow
def test_no_exported_tool_has_a_reference(domain):
    run("--server", domain, "--num-tasks=1", *(["--solo"] if domain == "telecom" else []))
    tools = json.dumps(export("run", "--split=all")[0][0]["tools"])
    assert "$ref" not in tools and "$defs" not in tools and '"enum"' in tools


REFERENCES = st.sampled_from([{"$ref": "#/$defs/a"}, {"$ref": "#/$defs/b", "description": "B"}])
SCHEMAS = st.recursive(
    REFERENCES | st.just({"type": "integer"}),
    lambda x: x.map(lambda s: {"type": "array", "items": s}) | x.map(lambda s: {"properties": {"$ref": s}}),
    max_leaves=3,
)
VALUES = st.recursive(st.sampled_from([1, "a"]), lambda x: st.lists(x) | st.fixed_dictionaries({"$ref": x}))


@given(SCHEMAS, SCHEMAS, VALUES)
def test_a_schema_written_out_accepts_the_same_values_even_if_it_refers_to_itself(root, item, value):
    schema = root | {"$defs": {"a": {"type": "array", "items": item}, "b": {"type": "string"}}}
    before, after = (jsonschema.Draft202012Validator(each).is_valid(value) for each in (schema, inlined(schema)))
    assert before == after
