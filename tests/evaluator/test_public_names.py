"""The names that users' programs rely on. Add to these lists, but take nothing out without an upgrade step."""

import inspect
import re
import shlex
import tomllib
from importlib import import_module
from importlib.metadata import EntryPoint
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

import pytest

import servers.core
from client.agents.preset import Preset
from client.agents.talk import Talk
from evaluator import Conversation, Harness, TauBench, catalog
from evaluator.cli.parsers import build_parsers
from evaluator.run.participants import AGENTS, USERS
from servers.core.serving.protocol import POLICY_URI
from servers.mock import DOMAIN
from tests.support.cli import evaluator
from tests.support.data import ROOT

MEMBERS = {
    "evaluator": "Harness TauBench Conversation Results EpisodeResult InputError check_contract Environment Rollout",
    "evaluator:Harness": "run arun estimate",
    "evaluator:TauBench": "name tasks",
    "evaluator:Conversation": "say __iter__ __aiter__",
    "evaluator:Environment": "task reset gym",
    "evaluator:Rollout": "messages tools system_prompt step fork done truncated reward strict partial_credit error",
    "evaluator.grading.facts": "stated",
    "servers.core": "Conventions Domain InputError Refusal Rules Suite SuiteOptions Table Task Tool World calculate "
    "conform load_suite tool transfer_to_human_agents",
    "servers.core:Table": "require scan get search insert update remove all",
    "servers.core:World": "call __getitem__ new_id",
}
PARAMETERS = {
    "evaluator:TauBench": "domain dataset_path suite split variant variant_args solo",
    "servers.core:Domain": "name tables agent_tools user_tools functions sync as_tables conventions suites",
    "servers.core:Suite": "domain data policy tasks name version splits rules",
    "servers.core:Conventions": "unordered free_text bookkeeping left_to_assertions new_ids identifying_tools "
    "chosen_amounts hand_over needless_hand_over_fails wrappers unfair_quirks unrecorded look_ups first_steps "
    "may_also_change needs_no_yes errata user_requests",
}
RUN_OPTIONS = (
    "--user scripted --judge none --agent-llm m --user-llm m --agent-llm-args {} --user-llm-args {} "
    "--judge-llm-args {} --agent-env A --agent-continue c --agent-python p --agent-timeout 1 --listen 1 "
    "--public-url u --policy policy.md --at-turn 1 --num-trials 1 --seed 1 --timeout 1 --max-steps 1 --max-errors 1 "
    "--max-concurrency 1 --max-cost 1 --max-rpm 1 --ray local --cache c --out o --save-to o --resume --auto-resume "
    "--split s --task-split-name s --task-ids 1 --num-tasks 1"
)
SUITE = (
    "--server mock --domain mock --suite s --data d --variant v --retrieval-config v --variant-args {} "
    "--retrieval-config-kwargs {} --solo"
)
TASKS = "--split s --task-split-name s --task-ids 1 2 --num-tasks 1 --json"
GATES = "--fail-under 0.8 --score strict --junit j --markdown m --csv c"
COMMAND_LINES = [
    f"run {SUITE} {TASKS} {GATES} {RUN_OPTIONS} --agent noop --from run:1 --dry-run",
    f"grade run {GATES} --data d --judge none --judge-llm-args {{}} --json",
    f"serve {SUITE} --task 1 --http 0 --side both --out o",
    "bridge http://127.0.0.1/mcp",
    "show run 1 --trial 0 --full --data d --json",
    "report a b --out o --data d --json",
    "compare a b --common-tasks --score strict --fail-on-regression --markdown m --data d --json",
    f"tasks {SUITE} {TASKS}",
    f"tasks generate {SUITE} --count 1 --seed 1 --out o",
    f"tasks export {SUITE} --out o",
    f"audit {SUITE} {TASKS} --fail-on-findings --jobs 1",
    "data fetch --suite tau3 --server airline --json",
    "export run --format chat --only-passes --out o --data d",
]


@pytest.mark.parametrize(("owner", "names"), MEMBERS.items())
def test_python_names(owner, names):
    assert [name for name in names.split() if not hasattr(resolve_name(owner), name)] == []


@pytest.mark.parametrize(("owner", "names"), PARAMETERS.items())
def test_parameters_keep_their_order(owner, names):
    assert list(inspect.signature(resolve_name(owner)).parameters)[: len(names.split())] == names.split()


def test_no_module_of_servers_core_takes_over_a_public_name():
    assert sorted(servers.core.__all__) == sorted(MEMBERS["servers.core"].split())
    assert [name for name in servers.core.__all__ if find_spec(f"servers.core.{name}")] == []


def test_a_world_and_its_calls():
    world = servers.core.World(servers.core.load_suite(DOMAIN))
    call = world.call("agent", "get_users", {})
    assert call.ok and call.output and hasattr(world, "now")


def test_what_a_function_agent_is_given():
    given = []

    def agent(conversation):
        given.append((type(conversation), conversation.mcp_url[:7], bool(conversation.policy)))

    Harness(agent, TauBench("mock"), num_tasks=1).run()
    assert given == [(Conversation, "http://", True)]


@pytest.mark.parametrize("line", COMMAND_LINES, ids=lambda line: line.partition(" --")[0])
def test_commands_and_flags(line):
    parser, commands = build_parsers()
    commands[line.split()[0]].allow_abbrev = False
    assert parser.parse_known_args(shlex.split(line))[1] == []


def test_harness_takes_every_option_of_run():
    Path("policy.md").write_text("Be kind.")
    parsed = vars(build_parsers()[0].parse_args(["run", *RUN_OPTIONS.split()]))
    same_as = {"save_to": "out", "auto_resume": "resume", "task_split_name": "split"}
    names = [flag.replace("-", "_") for flag in re.findall(r"--([\w-]+)", RUN_OPTIONS)]
    options = {name: parsed[same_as.get(name, name)] for name in names}
    Harness("noop", TauBench("mock"), fork_from="run:1", **options)
    with pytest.raises(servers.core.InputError, match="unknown option 'sead'"):
        Harness("noop", TauBench("mock"), sead=1, **options)


def test_specs_and_what_agents_see():
    agents = "reference noop human external llm replay cmd chat acp python a2a preset codex claude gemini qwen opencode"
    assert set(agents.split()) <= {form.partition(":")[0] for form in AGENTS}
    assert {"reference", "scripted", "human", "llm", "replay"} <= {form.partition(":")[0] for form in USERS}
    fields = "kind command resume model_arguments provider has_policy keys inherit env files"
    assert set(fields.split()) <= Preset.model_fields.keys()
    assert {"start_conversation", "send_message_to_user", "end_conversation"} <= vars(Talk).keys()
    assert POLICY_URI == "tau://policy"


def test_placeholders_and_variables_are_on_the_reference_page_which_is_tested_against_the_code():
    names = (
        "{mcp_url} {mcp_config} {policy_file} {model} {policy} {prompt} {home} {here} TAU_MCP_URL TAU_MCP_CONFIG "
        "TAU_POLICY_FILE TAU_MODEL A2A_TOKEN TAU_MCP_CACHE TAU_MCP_TAU3_URL TAU_MCP_TAU1_URL"
    )
    page = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in names.split() if f"`{name}`" not in page] == []


@pytest.mark.parametrize("name", ["airline", "retail", "telecom", "banking", "mock"])
def test_domains(name):
    assert isinstance(import_module(f"servers.{name}").DOMAIN, servers.core.Domain)
    assert callable(import_module(f"servers.{name}.__main__").main)


@pytest.mark.parametrize("server", ["servers.mock:DOMAIN", "registered"])
def test_a_domain_by_module_or_by_entry_point(server, monkeypatch):
    points = {"tau_mcp.domains": [EntryPoint("registered", "servers.mock:DOMAIN", "tau_mcp.domains")]}
    monkeypatch.setattr(catalog, "entry_points", lambda group: points[group])
    assert evaluator("tasks", "--server", server, "--json").json["domain"] == "mock"


def test_extras_and_make_targets():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert {"acp", "a2a", "gym", "ray", "examples", "dev"} <= extras.keys()
    rules = re.findall(r"^([a-z ]+):", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
    assert {"run", "test", "lint"} <= set(" ".join(rules).split())
