import json
import shutil
from dataclasses import astuple
from hashlib import sha256

import pytest

from servers import airline, mock
from servers.core import InputError, SuiteOptions, World, load_suite
from servers.core.prompts import TAU1_USER, Wording, WordingParts
from servers.core.suites.official.digests import json_digest, known, text_digest
from servers.core.suites.official.tau3_wording import USER_FRAME
from tests.support.cli import evaluator
from tests.support.copies import AIRLINE, MOCK, TAU1_DATA, TAU1_SOURCES, TAU3_DATA, TAU3_SOURCES, write
from tests.support.data import official_suite, shared

AGENT_FILE = "src/tau2/agent/llm_agent.py"


def suite_of(domain, root, *file_sets, **options):
    return load_suite(domain.DOMAIN, None, SuiteOptions(data=write(root, *file_sets), **options))


@pytest.fixture
def wording_known(monkeypatch, known_as_official):
    """The digests of the tiny copy's wording take the place of the release's."""
    prompts = {
        "AGENT_INSTRUCTION": "Serve well.",
        "AGENT_SOLO_INSTRUCTION": "End with {stop_function_name}.",
        "user SYSTEM_PROMPT": "{global_user_sim_guidelines_with_persona}--{instructions}",
    }
    create_task = [text_digest("Jot a chore down, even\n\na dull one."), {"user_id": text_digest("Its owner,\nby id.")}]
    monkeypatch.setitem(known(), "prompts", {name: text_digest(text) for name, text in prompts.items()})
    monkeypatch.setitem(known()["tools"], "mock", {"create_task": json_digest(create_task)})


def test_prompts_are_read_from_the_sources_without_running_them(tmp_path):
    wording = suite_of(mock, tmp_path, TAU3_DATA, TAU3_SOURCES).wording
    assert wording.agent == "[Serve well.] {rules} {policy}"
    assert wording.solo == "End with done.|{policy}|{ticket}"
    assert wording.user == "Act a caller {calmly}.\n--{scenario}"
    assert wording.user_with_tools == "Act a caller with tools.\n--{scenario}"
    assert wording.judge == ' Mark it: {"results": []} '
    assert wording.judge_request == " talk {conversation} wanted {assertions} "


def test_tools_are_described_by_the_docstrings_of_decorated_methods(tmp_path):
    tools = suite_of(mock, tmp_path, TAU3_DATA, TAU3_SOURCES, solo=True).domain.tools("agent")
    assert tools["create_task"].text.description == "Jot a chore down, even\n\na dull one."
    assert tools["create_task"].schema["properties"]["user_id"]["description"] == "Its owner,\nby id."
    assert tools["get_users"].text.description == "get_users"
    assert tools["check_notifications"].text.description == "Peek at the tray."
    assert tools["done"].text.description == "Ring the bell."
    assert tools["update_task_status"].text == mock.DOMAIN.tools("agent")["update_task_status"].text


def test_fields_of_nested_arguments_are_described_too(tmp_path):
    folder = "data/tau2/domains/airline"
    data = {f"{folder}/db.json": "{}", f"{folder}/policy.md": "Fly.", f"{folder}/tasks.json": "[]"}
    sources = {
        "src/tau2/domains/airline/tools.py": "class T:\n @is_tool(1)\n def book_reservation(self): ...",
        "src/tau2/domains/airline/data_model.py": "class Passenger:\n dob: str = Field(description='Born when.')",
    }
    schema = suite_of(airline, tmp_path, data, sources).domain.tools("agent")["book_reservation"].schema
    assert schema["$defs"]["Passenger"]["properties"]["dob"]["description"] == "Born when."


def test_unlocking_a_banking_tool_shows_the_copys_description(tmp_path):
    from servers import banking

    shutil.copytree(
        shared("tau3/data/tau2/domains/banking_knowledge"), tmp_path / "data/tau2/domains/banking_knowledge"
    )
    folder = "src/tau2/domains/banking_knowledge"
    sources = {
        f"{folder}/tools.py": "class T:\n @is_discoverable_tool(1)\n def example_agent_tool_0000(self): 'A sample.'",
        f"{folder}/retrieval_mixins.py": "class M:\n @is_tool(1)\n def grep(self, pattern): 'Sift the pages.'",
    }
    world = World(suite_of(banking, tmp_path, sources, variant="grep_only"))
    call = world.call("agent", "unlock_discoverable_agent_tool", {"agent_tool_name": "example_agent_tool_0000"})
    assert "A sample." in call.output
    assert world.tool("agent", "grep").text.description == "Sift the pages."


def test_a_copy_that_matches_every_digest_is_official_even_as_windows_saves_it(tmp_path, wording_known):
    windows = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in TAU3_DATA.items()}
    suite = suite_of(mock, tmp_path, windows, TAU3_SOURCES)
    assert (suite.version, suite.warnings) == ("1.0.1", ())
    # The tiny copy describes only some of the tools.
    assert suite.wording.parts == WordingParts("official", "official", "partly official", "official")


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        (AGENT_FILE, "Serve well", "Serve badly", "AGENT_INSTRUCTION"),
        (AGENT_FILE, "AGENT_INSTRUCTION = ", "AGENT_INSTRUCTION = open('x').read() + ", "AGENT_INSTRUCTION"),
        ("src/tau2/domains/mock/tools.py", "Its owner", "The owner", "create_task"),
        ("src/tau2/domains/mock/tools.py", "def create_task", "def make_task", "create_task"),
        ("src/tau2/evaluator/evaluator_nl_assertions.py", "user_prompt", "request", "the judge's prompt"),
        ("data/tau2/user_simulator/simulation_guidelines.md", "Act", "Play", "simulation_guidelines.md"),
        (f"{MOCK}/policy.md", "kind", "curt", "policy.md"),
    ],
)
def test_changed_wording_is_named_in_a_warning(tmp_path, wording_known, file, old, new, named):
    files = TAU3_DATA | TAU3_SOURCES
    suite = suite_of(mock, tmp_path, files, {file: files[file].replace(old, new)})
    [warning] = suite.warnings
    assert suite.wording.origin == "modified" and "NOT" in warning and warning.endswith(named)
    assert astuple(suite.wording.parts).count("modified") == 1


def test_without_sources_only_the_guidelines_are_the_copys(tmp_path, known_as_official):
    suite = suite_of(mock, tmp_path, TAU3_DATA)
    assert suite.wording.user == "Act a caller {calmly}.\n\n\n<scenario>\n{scenario}\n</scenario>"
    assert (suite.wording.agent, suite.wording.origin) == (Wording().agent, "own")
    assert ["own wording" in warning for warning in suite.warnings] == [True]


def test_our_frame_around_the_guidelines_is_the_official_one():
    assert text_digest(USER_FRAME) == known()["prompts"]["user SYSTEM_PROMPT"]


def test_a_domains_folder_works_inside_its_checkout_and_copied_out(tmp_path, wording_known):
    write(tmp_path, TAU3_DATA, TAU3_SOURCES)
    assert suite_of(mock, tmp_path / MOCK).wording.parts.prompts == "official"
    alone = suite_of(mock, shutil.copytree(tmp_path / MOCK, tmp_path / "elsewhere"))
    assert (alone.version, alone.wording.origin) == ("1.0.1", "own")


def test_other_data_changes_the_version_and_gets_a_warning(tmp_path, known_as_official):
    suite = suite_of(
        mock, tmp_path, TAU3_DATA, {f"{MOCK}/tasks.json": TAU3_DATA[f"{MOCK}/tasks.json"].replace("Add", "Do")}
    )
    assert suite.version == "1.0.1+modified" and suite.warnings[0].endswith("differs in tasks.json")


def test_a_missing_split_file_counts_as_other_data(tmp_path, known_as_official):
    (write(tmp_path, TAU3_DATA) / MOCK / "split_tasks.json").unlink()
    assert suite_of(mock, tmp_path).version == "1.0.1+modified"


@pytest.mark.parametrize(
    ("domain", "name"),
    [
        *[(domain, "tau3") for domain in ("airline", "banking", "mock", "retail", "telecom")],
        *[(domain, "tau1") for domain in ("airline", "retail")],
    ],
)
def test_the_released_data_matches_the_digests(domain, name):
    suite = official_suite(domain, name, grading_only=True)
    assert "modified" not in suite.version and not any("NOT" in warning for warning in suite.warnings)


def test_the_wording_digests_are_those_recorded_from_the_reference():
    recorded = json.loads(shared("conformance/wording.json").read_text())
    assert known()["prompts"] == {name: digest[:12] for name, digest in recorded["prompts"].items()}
    for domain, parties in recorded["domains"].items():
        assert known()["tools"][domain.replace("banking", "banking_knowledge")] == {
            name: json_digest([tool["description"][:12], {key: d[:12] for key, d in tool["parameters"].items()}])
            for name, tool in (parties["agent"] | parties["user"]).items()
        }
    assert sha256(official_suite("mock").policy.encode()).hexdigest() == recorded["domains"]["mock"]["policy"]


def test_tau1_tasks_are_parsed_from_python_with_other_splits_under_their_own_ids(tmp_path):
    train = TAU1_DATA[f"{AIRLINE}/tasks_test.py"].replace("TASKS", "TASKS_TRAIN")
    suite = suite_of(airline, tmp_path, TAU1_DATA, {f"{AIRLINE}/tasks_train.py": train})
    [task] = suite.select()
    assert (task.id, task.user_scenario.instructions, task.criteria.communicate_info) == ("0", "Ask for a sum.", ["1"])
    assert task.actions[0].arguments == {"expression": "1", "n": -2.5, "l": [None, True]}
    assert [task.id for task in suite.select("train")] == ["train-0"]
    assert suite.version == "59a200c+modified" and "the test tasks" in suite.warnings[0]
    assert (suite.wording.user, suite.wording.origin) == (TAU1_USER, "own")


def test_the_released_tau1_tasks_read_the_same_from_python(tmp_path):
    folder = shutil.copytree(shared(f"tau1/{AIRLINE}"), tmp_path / AIRLINE)
    calls = [
        "Task(instruction={instruction!r}, outputs={outputs!r}, actions=[{}])".format(
            ", ".join("Action(name={name!r}, kwargs={kwargs!r})".format(**action) for action in task["actions"]), **task
        )
        for task in json.loads((folder / "tasks_test.json").read_text())
    ]
    folder.chmod(0o755)
    (folder / "tasks_test.json").unlink()
    suite = suite_of(airline, tmp_path, {f"{AIRLINE}/tasks_test.py": f"TASKS = [{', '.join(calls)}]"})
    assert (suite.version, suite.tasks) == ("59a200c", official_suite("airline", "tau1").tasks)


def test_tau1_wording_is_read_from_the_sources(tmp_path):
    suite = suite_of(airline, tmp_path, TAU1_DATA, TAU1_SOURCES)
    tool = suite.domain.tools("agent")["update_reservation_passengers"]
    assert suite.wording.user == "Pretend.<{scenario}> Then stop."
    assert tool.text.description == "Swap riders."
    assert tool.schema["properties"]["reservation_id"]["description"] == "Which trip."
    assert tool.schema["$defs"]["Passenger"]["properties"]["dob"]["description"] == "Born when."
    assert suite.wording.origin == "modified" and "book_reservation" in suite.warnings[1]


def test_tau1_wording_that_is_all_there_is_unverified(tmp_path, monkeypatch):
    info = "def get_info():\n return {'function': {'description': 'Ours.', 'parameters': {'properties': {}}}}"
    names = suite_of(airline, tmp_path, TAU1_DATA).domain.tools("agent")
    monkeypatch.setitem(known()["data"]["tau1"], "airline", {})
    suite = suite_of(airline, tmp_path, {f"{AIRLINE}/tools/{name}.py": info for name in names}, TAU1_SOURCES)
    assert suite.wording.origin == "unverified"


@pytest.mark.parametrize(
    ("server", "file", "text", "cause"),
    [
        ("mock", f"{MOCK}/db.json", '{"users": ', "not valid JSON"),
        ("mock", f"{MOCK}/db.json", "[]", "expected an object"),
        ("mock", f"{MOCK}/tasks.json", '[{"id": "a"}]', "user_scenario"),
        ("mock", f"{MOCK}/split_tasks.json", "[]", "dictionary"),
        ("mock", f"{MOCK}/policy.md", None, "cannot be read"),
        ("mock", AGENT_FILE, "def (", "not valid Python"),
        ("airline", f"{AIRLINE}/data/users.json", "[1]", "records by id"),
        ("airline", f"{AIRLINE}/tasks_test.py", "TASKS = [open('x')]", "never run"),
        ("airline", f"{AIRLINE}/tasks_test.py", "TASKS = [Task(user_id='u')]", "task 0"),
        ("airline", f"{AIRLINE}/tasks_test.py", "OTHER = 1", "list of tasks"),
        ("airline", f"{AIRLINE}/tasks_test.py", "TASKS = " + "[" * 500, "Python"),
        ("airline", f"{AIRLINE}/tasks_test.py", None, "has no"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_missing_or_broken_file_gets_one_line(tmp_path, server, file, text, cause):
    write(tmp_path, TAU3_DATA | TAU3_SOURCES if server == "mock" else TAU1_DATA, {file: text or ""})
    if text is None:
        (tmp_path / file).unlink()
    assert evaluator("tasks", "--server", server, "--data", tmp_path).refused(file.rpartition("/")[2], cause)


@pytest.mark.parametrize(
    ("folder", "cause"),
    [
        ("absent", "does not exist"),
        ("LICENSE", "not a folder"),
        ("data/tau2", "not a checkout"),
        ("x" * 300, "cannot be"),
    ],
)
def test_a_wrong_data_folder_is_refused(tmp_path, folder, cause):
    with pytest.raises(InputError, match=cause):
        suite_of(mock, write(tmp_path, TAU3_DATA) / folder)


def test_data_may_be_the_data_folder_in_its_checkout_or_copied_out(tmp_path):
    whole = suite_of(mock, tmp_path, TAU3_DATA, TAU3_SOURCES)
    inside = load_suite(mock.DOMAIN, None, SuiteOptions(data=tmp_path / "data"))
    assert (inside.hash, inside.wording.agent) == (whole.hash, whole.wording.agent)
    copied = load_suite(mock.DOMAIN, None, SuiteOptions(data=(tmp_path / "data").rename(tmp_path / "copy")))
    assert copied.hash == whole.hash
