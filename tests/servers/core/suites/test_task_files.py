import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from servers.core import Domain, InputError, Suite, SuiteOptions, World, load_suite
from servers.core.state.diff import same
from servers.core.suites.taskfile.schemas import PlainTask
from servers.core.suites.taskfile.states import changes
from servers.core.task import Action
from servers.mock import DOMAIN
from servers.mock.builtin import DATA
from tests.support import strategies
from tests.support.copies import TASK, TAU3_DATA, write
from tests.support.data import official_suite, shared
from tests.support.play import play

FINISH = {"name": "update_task_status", "arguments": {"task_id": "task_1", "status": "completed"}}
FINISHED = {"tasks": {"task_1": {"status": "completed"}}}
PLAIN = {"task_id": "7", "domain": "mock", "instruction": "Finish the café's task.", "target_db_state": FINISHED}
NEW_USER = {"user_id": "u2", "name": "Ines", "tasks": []}
NEW_TASK = {"task_id": "t2", "title": "Dust", "description": None, "status": "pending"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tasks")


@pytest.fixture(scope="module")
def load(folder):
    def load(content, name="mine.json", domain=DOMAIN, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return load_suite(domain, str(folder / name), SuiteOptions(**options))

    return load


def start_of(suite):
    world = World(suite, suite.tasks[0])
    return {table: dict(world[table].scan()) for table in ("users", "tasks")}


@pytest.mark.parametrize("goal", [{}, {"target_db_state": None, "actions": [FINISH]}])
def test_only_reaching_the_target_passes(load, goal):
    suite = load([PLAIN | goal])
    assert (suite.name, suite.version, suite.official) == ("mine.json", "builtin-1", False)
    assert play(suite, suite.task("7"), [Action(**FINISH)])[1].reward == 1
    assert play(suite, suite.task("7"), [])[1].reward == 0


def test_a_target_in_tau2s_schema_counts_without_criteria(load):
    suite = load(TASK | {"target_state": {"tasks": {"t2": NEW_TASK}}})
    assert play(suite, suite.task("a"), [])[1].reward == 0


def test_allowed_tools_are_all_that_the_agent_sees_and_may_call(load):
    suite = load(PLAIN | {"allowed_tools": ["get_users"]})
    world = World(suite, suite.tasks[0])
    assert [tool.name for tool in world.tools("agent")] == ["get_users"]
    assert world.call("agent", FINISH["name"], FINISH["arguments"]).error


def test_a_solo_agent_with_allowed_tools_can_still_finish(load):
    suite = load(PLAIN | {"allowed_tools": ["get_users"], "user_tools": [], "ticket": "Look."}, solo=True)
    assert [tool.name for tool in World(suite, suite.tasks[0]).tools("agent")] == ["get_users", "done"]


def test_both_schemas_can_share_a_file_and_name_their_splits(load):
    suite = load([PLAIN | {"split": "test"}, TASK | {"split": "train", "annotations": "x", "owner": "me"}])
    assert suite.splits == {"test": ["7"], "train": ["a"]} and len(suite.select()) == 2
    assert ["'owner' is not read" in warning for warning in suite.warnings] == [True]


def test_with_data_the_file_runs_over_the_official_suite(load, tmp_path):
    suite = load(PLAIN | {"target_db_state": {}}, data=write(tmp_path, TAU3_DATA))
    assert suite.policy.startswith("Be kind.") and list(suite.data["users"]) == ["u"] and not suite.official


def test_assertions_count_unless_a_basis_is_given(load):
    [task] = load(PLAIN | {"target_db_state": None, "nl_assertions": ["Is kind."], "communicate_info": [12]}).tasks
    assert (task.criteria.reward_basis, task.criteria.communicate_info) == (["COMMUNICATE", "NL_ASSERTION"], ["12"])


CLEAN = json.dumps([PLAIN], indent=2, ensure_ascii=False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", CLEAN.encode("utf-8-sig")),
        ("t.json", CLEAN.replace("\n", "\r\n").encode("utf-16")),
        ("t.json", CLEAN.encode("utf-16-be")),
        ("t.json", PLAIN),
        ("t.json", {"tasks": [PLAIN]}),
        ("t.json", PLAIN | {"task_id": 7, "domain": "Mock", "allowed_tools": None}),
        ("t.json", {"id" if name == "task_id" else name: value for name, value in PLAIN.items()}),
        ("t.jsonl", f"\r\n{json.dumps(PLAIN)}\r\n\r\n".encode()),
        ("t.yaml", yaml.safe_dump([PLAIN], allow_unicode=True).encode("utf-16")),
        ("tasks", yaml.safe_dump(PLAIN).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_people_save_them_read_as_the_clean_one(load, name, content):
    assert load(content, name).hash == load(CLEAN.encode()).hash


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        (
            {"env_assertions": [{"env_type": "assistant", "func_name": "assert_task_status", "arguments": {}}]},
            "env_assertions.0: assert_task_status: missing .*'task_id'",
        ),
        (
            {"initial_state": {"message_history": [{"role": "assistant", "tool_calls": [FINISH]}]}},
            "message_history: it ends in tool calls",
        ),
        ({"communicate_info": ["4", " "]}, "communicate_info: one of the facts is empty"),
    ],
)
def test_a_task_that_could_not_be_played_or_graded_is_refused_on_loading(load, fields, problem):
    with pytest.raises(InputError, match=f"mine.json: task '7': {problem}"):
        load(PLAIN | fields)


def test_changes_merge_into_records_and_null_removes_one(load):
    state = {"users": {"user_1": {"name": "Back Desk"}, "u2": NEW_USER}, "tasks": {"task_1": None}}
    assert start_of(load(PLAIN | {"initial_db_state": state, "target_db_state": {}})) == {
        "users": {"user_1": DATA["users"]["user_1"] | {"name": "Back Desk"}, "u2": NEW_USER},
        "tasks": {},
    }


def test_complete_records_for_every_table_are_a_whole_database_unless_marked(load):
    state = {"users": {"u2": NEW_USER}, "tasks": {"t2": NEW_TASK}}
    task = PLAIN | {"target_db_state": {}}
    assert start_of(load(task | {"initial_db_state": state})) == state
    assert list(start_of(load(task | {"initial_db_state": state | {"$whole": False}}))["users"]) == ["user_1", "u2"]
    assert start_of(load(task | {"initial_db_state": {"$whole": True, "users": {}}}))["users"] == {}


def test_a_whole_target_in_a_file_beside_the_tasks_means_the_same_as_its_changes(load, folder):
    whole = DATA | {"tasks": {"task_1": DATA["tasks"]["task_1"] | {"status": "completed"}}}
    write(folder, {"states/end.yaml": yaml.safe_dump(whole)})
    assert load(PLAIN | {"target_db_state": "states/end.yaml"}).hash == load(PLAIN).hash


def test_the_target_is_changes_to_the_tasks_own_start(load):
    [task] = load(PLAIN | {"initial_db_state": {"tasks": {"task_1": {"title": "Mine"}}}}).tasks
    assert task.target_state["tasks"]["task_1"].items() >= {"title": "Mine", "status": "completed"}.items()


def test_a_target_that_would_empty_a_table_must_say_so(load):
    start = {"users": {"u2": NEW_USER, "u3": NEW_USER}}
    with pytest.raises(InputError, match=r"lacks most of 'users'; add \"\$whole\""):
        load(PLAIN | {"initial_db_state": start, "target_db_state": DATA})


@pytest.mark.parametrize(("domain", "folder_name"), [("airline", "airline"), ("banking", "banking_knowledge")])
def test_the_official_database_file_is_a_state_with_no_differences(load, domain, folder_name):
    suite, path = (
        official_suite(domain, grading_only=True),
        str(shared(f"tau3/data/tau2/domains/{folder_name}/db.json")),
    )
    task = PLAIN | {"domain": folder_name, "initial_db_state": path, "target_db_state": path}
    [task] = load(task, domain=suite.domain, data=shared("tau3"), grading_only=True).tasks
    assert (task.start_state, task.target_state) == (None, {})


@pytest.mark.slow
@given(old=strategies.records, new=strategies.records)
def test_the_changes_between_two_records_turn_one_into_the_other(load, old, new):
    suites = {"builtin": lambda domain, options: Suite(domain, {"notes": {"n": old}}, "", [])}
    start = {"$whole": False, "notes": {"n": changes(old, new)}}
    task = PLAIN | {"domain": "notes", "initial_db_state": start, "target_db_state": {}}
    suite = load(task, domain=Domain("notes", {"notes": dict}, [], suites=suites))
    assert same(dict(World(suite, suite.tasks[0])["notes"].scan())["n"], new)


def with_action(**fields):
    return {"target_db_state": None, "actions": [FINISH | fields]}


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"instruction": None, "instructions": "x"}, ["'instructions'", "did you mean instruction?"]),
        ({"allowedTools": []}, ["did you mean allowed_tools?"]),
        ({"colour": "red"}, ["unknown field 'colour'"]),
        ({"instruction": None}, ["instruction: Field required"]),
        ({"instruction": " "}, ["instruction: it is empty"]),
        ({"instruction": ["a"]}, ["instruction: Input should be a valid string"]),
        ({"domain": "retail"}, ["domain", "'retail'", "'mock'"]),
        ({"allowed_tools": ["get_user"]}, ["allowed_tools: unknown tool 'get_user'", "get_users"]),
        ({"allowed_tools": "get_users"}, ["allowed_tools: Input should be a valid list"]),
        ({"user_tools": ["get_users"]}, ["user_tools: unknown tool"]),
        ({"target_db_state": None}, ["target_db_state", "actions"]),
        ({"communicate_info": [23.50]}, ["communicate_info.0", "quotes"]),
        (with_action(name="update_status"), ["actions.0: unknown tool", "update_task_status"]),
        (with_action(name="dismiss_notification"), ["actions.0", "requestor: user"]),
        (with_action(argument={}), ["actions.0.argument", "did you mean arguments?"]),
        (with_action(arguments={"task": "x"}), ["actions.0: arguments", "task_id"]),
        (with_action(arguments={"task_id": 1, "status": "completed"}), ["actions.0", "task_id", "string"]),
        (with_action() | {"allowed_tools": []}, ["actions.0", "not in allowed_tools"]),
        ({"env_assertions": [{"env_type": "user", "func_name": "x"}]}, ["env_assertions.0: unknown function"]),
        ({"target_db_state": {"task": {}}}, ["target_db_state: unknown table 'task'", "tasks"]),
        ({"target_db_state": {"tasks": {"task_1": {"staus": "x"}}}}, ["tasks.task_1.staus", "status"]),
        ({"target_db_state": {"tasks": {"task_1": {"status": "x"}}}}, ["tasks.task_1.status", "'completed'"]),
        ({"target_db_state": {"tasks": {"task_1": {"title": 5}}}}, ["tasks.task_1.title", "quotes"]),
        ({"target_db_state": {"tasks": {"task_9": {"status": "completed"}}}}, ["task_9", "no such record yet"]),
        ({"target_db_state": {"tasks": {"task_9": None}}}, ["tasks.task_9", "no such record to remove"]),
        ({"target_db_state": {"tasks": []}}, ["tasks: expected an object"]),
        ({"initial_db_state": "absent.json"}, ["initial_db_state: there is no file", "absent.json"]),
        ({"initial_db_state": 5}, ["initial_db_state: expected an object"]),
        ({"initial_state": {"initialization_data": {"agent_data": {"user": {}}}}}, ["unknown table 'user'"]),
    ],
    ids=lambda value: next(iter(value))[:30],
)
def test_a_wrong_task_names_the_file_the_task_and_the_field(load, wrong, words):
    with pytest.raises(InputError) as caught:
        load([TASK, PLAIN | wrong])
    assert all(word in str(caught.value) for word in ["mine.json: task '7': ", *words]), caught.value


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([PLAIN, TASK, PLAIN | {"task_id": 7}], "task '7': duplicate id: entries 1 and 3"),
        ([PLAIN, "text"], "entry 2: expected an object"),
        ([PLAIN | {"task_id": 1.10}], "entry 1: task_id: expected text; put it in quotes"),
        ([TASK | {"evaluation_criteria": {"action": []}}], "'evaluation_criteria.action'; did you mean actions"),
        ([TASK | {"user_scenario": {"instructions": {"domain": "mock"}}}], "instructions.reason_for_call: Field req"),
        ([], "holds 0 tasks"),
        (b"", "holds 0 tasks"),
    ],
)
def test_a_wrong_file_is_refused(load, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.yaml", "absent.yaml: cannot be read"), ("tau2", "choose builtin or tau3"), (".", "is a folder")],
)
def test_a_suite_that_is_neither_a_name_nor_a_file_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        load_suite(DOMAIN, name)


names = st.sampled_from(["tasks", "users", "task_1", "status", "name", "arguments", "$whole", "initialization_data"])
junk = st.recursive(
    strategies.scalars | names | st.just("$remove"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.slow
@pytest.mark.parametrize("field", ["initial_db_state", "target_db_state", "actions", None])
@given(data=st.data())
def test_any_value_in_any_field_gives_a_playable_task_or_an_input_error(load, field, data):
    field = field or data.draw(st.sampled_from(list(PlainTask.model_fields)))
    try:
        suite = load(PLAIN | {field: data.draw(junk)})
    except InputError as error:
        assert "mine.json" in str(error) and "\n" not in str(error)
    else:
        assert play(suite, suite.tasks[0])[1].reward in (0, 1)
