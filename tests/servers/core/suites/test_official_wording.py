"""What the models read in the official suites, with the wording parsed from the sources of tau2-bench's wheel."""

import re
import zipfile
from importlib import import_module

import pytest

from evaluator.options import RunOptions
from servers.core import SuiteOptions, load_suite
from servers.core.suites.source import SuiteStamp
from tests.support.data import official_suite, shared
from tests.support.information import compare, differences


@pytest.fixture(scope="module")
def with_sources(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    with zipfile.ZipFile(shared("upstream/tau2-1.0.1-py3-none-any.whl")) as wheel:
        wheel.extractall(root / "src")
    (root / "data").symlink_to(shared("tau3/data").resolve())
    return lambda domain: load_suite(import_module(f"servers.{domain}").DOMAIN, "tau3", SuiteOptions(root))


@pytest.mark.parametrize("domain", ["telecom", "banking"])
def test_results_hold_the_values_of_the_recorded_ones_and_no_others(with_sources, domain):
    found = differences(domain, with_sources(domain), lambda text: re.sub(r"\bB[0-9a-f]{8}\b", "B########", text))
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("theirs", "ours", "lacking", "extra"),
    [
        ("Raised by $2,500: Fraud Suspected", "Up $2500.00 for fraud_suspected.", [], []),
        ("Card c_1 is FROZEN since 01/02/2025", "Card c_1 is ACTIVE.", ["01/02/2025", "FROZEN"], ["ACTIVE"]),
        ("It holds $5.00", "Ada Holm went from $15.00 to $5.00.", [], ["15.00", "Ada Holm"]),
        ("Given to sent_id", "Given. It takes user_id.", [], ["user_id"]),
    ],
)
def test_the_comparison_finds_a_value_that_only_one_side_tells(theirs, ours, lacking, extra):
    assert compare(theirs, ours, known="sent_id", names={"Ada Holm"}) == (lacking, extra)


def test_types_inside_arguments_have_their_titles_and_the_copys_description(with_sources):
    tools = with_sources("telecom").domain.tools("user")
    types = tools["set_apn_settings"].schema["$defs"] | tools["set_network_mode_preference"].schema["$defs"]
    assert [definition["title"] for definition in types.values()] == list(types)
    assert [name for name, definition in types.items() if "description" in definition] == ["APNSettings"]


@pytest.mark.parametrize(
    ("domain", "wording", "label"),
    [
        *((domain, "official", "official") for domain in ("airline", "retail", "mock")),
        ("telecom", "partly official", "official prompts, policy, tool descriptions; own tool results"),
        ("banking", "partly official", "official prompts, policy, tool descriptions; own tool results"),
    ],
)
def test_the_label_says_which_parts_are_official(with_sources, domain, wording, label):
    stamp = SuiteStamp.model_validate_json(SuiteStamp.of(with_sources(domain)).model_dump_json())
    assert (stamp.wording, stamp.wording_label) == (wording, label)


def test_the_label_of_a_copy_without_sources_names_what_it_does_have():
    label = SuiteStamp.of(official_suite("telecom")).wording_label
    assert label == "partly official prompts; official policy; own tool descriptions, tool results"


def test_a_policy_of_ones_own_is_not_called_official(with_sources):
    stamp = SuiteStamp.of(RunOptions(policy_text="Be brief.").adapt(with_sources("airline")))
    assert stamp.wording == "partly official"
    assert stamp.wording_label == "official prompts, tool descriptions, tool results; own policy"


def test_a_run_saved_without_the_parts_has_the_same_settings(with_sources):
    now = SuiteStamp.of(with_sources("telecom"))
    was = SuiteStamp(**now.model_dump(exclude={"wording", "wording_parts"}), wording="official")
    assert was.settings() == now.settings() != SuiteStamp.of(official_suite("telecom")).settings()
