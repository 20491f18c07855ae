import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from servers.core import InputError, load_suite
from servers.core.suites.official.fetch import cached_root, fetch
from servers.core.suites.official.releases import RELEASES
from servers.mock import DOMAIN
from tests.support.cli import evaluator
from tests.support.copies import AIRLINE, MOCK, TAU1_DATA, TAU1_SOURCES, TAU3_DATA, TAU3_SOURCES, write
from tests.support.data import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
UNNEEDED = {f"{MOCK}/voice.wav": "a huge file", "data/tau2/domains/retail/db.json": "{}", "src/tau2/cli.py": "pass"}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Makes a local repository stand in for a release. Its pinned commit is not its latest."""

    def publish(suite, *file_sets):
        repository = write(tmp_path / "repository", *file_sets, UNNEEDED)
        git(repository, "init")
        git(repository, "config", "uploadpack.allowFilter", "true")
        git(repository, "add", ".")
        git(repository, "commit", "-m", "The release")
        monkeypatch.setitem(RELEASES, suite, replace(RELEASES[suite], commit=git(repository, "rev-parse", "HEAD")))
        write(repository, {f"{MOCK}/policy.md": "A later policy."})
        git(repository, "add", ".")
        git(repository, "commit", "-m", "Later work")
        monkeypatch.setenv(RELEASES[suite].url_variable, repository.as_uri())
        return repository

    return publish


def files_in(root):
    return {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}


def folders_in_cache(tmp_path):
    return [path.name for path in tmp_path.glob("cache/*/*") if path.is_dir()]


def test_first_use_fetches_the_pinned_commit_and_later_uses_need_no_repository(publish, tmp_path):
    repository = publish("tau3", TAU3_DATA, TAU3_SOURCES)
    assert load_suite(DOMAIN, "tau3").policy.startswith("Be kind.")
    repository.rename(tmp_path / "gone")
    assert "Serve well." in load_suite(DOMAIN, "tau3").wording.agent


def test_files_that_are_not_needed_are_never_even_asked_for(publish):
    repository = publish("tau3", TAU3_DATA, TAU3_SOURCES)
    blob = git(repository, "rev-parse", f"HEAD:{MOCK}/voice.wav")
    (repository / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert files_in(fetch(RELEASES["tau3"], "mock")) == {*TAU3_DATA, *TAU3_SOURCES}


def test_tau1_comes_with_its_python_tasks_and_tools(publish):
    publish("tau1", TAU1_DATA, TAU1_SOURCES, {f"{AIRLINE}/env.py": "pass"})
    assert files_in(fetch(RELEASES["tau1"], "airline")) == {*TAU1_DATA, *TAU1_SOURCES}


def test_a_mirror_may_be_a_relative_path_that_cannot_filter(publish, monkeypatch, tmp_path):
    git(publish("tau3", TAU3_DATA), "config", "uploadpack.allowFilter", "false")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAU_MCP_TAU3_URL", "repository")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "the-callers-own"))
    assert files_in(fetch(RELEASES["tau3"], "mock")) == set(TAU3_DATA)
    assert not (tmp_path / "the-callers-own").exists()


def test_several_processes_can_fetch_at_once(publish, tmp_path):
    publish("tau3", TAU3_DATA)
    script = f"""
from dataclasses import replace
from servers.core.suites.official.fetch import fetch
from servers.core.suites.official.releases import RELEASES
root = fetch(replace(RELEASES["tau3"], commit="{RELEASES["tau3"].commit}"), "mock")
assert sum(path.is_file() for path in root.rglob("*")) == {len(TAU3_DATA)}
"""
    processes = [subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert folders_in_cache(tmp_path) == ["mock"]


def test_an_unreachable_repository_gets_one_line_that_names_the_flag(tmp_path):
    assert evaluator("tasks", "--server", "mock", "--suite", "tau3").refused("no network", "--data DIR")
    assert folders_in_cache(tmp_path) == []


def test_a_mirrors_password_is_not_printed(monkeypatch, tmp_path):
    monkeypatch.setenv("TAU_MCP_TAU3_URL", f"file://me:hunter2@{tmp_path}/absent")
    finished = evaluator("data", "fetch")
    assert finished.refused("absent") and "hunter2" not in finished.err


def test_without_git_the_error_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert evaluator("data", "fetch").refused("git is not installed", "--data DIR")


def test_a_cache_that_cannot_be_written_names_its_variable(tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert evaluator("data", "fetch").refused("TAU_MCP_CACHE", "--data DIR")


def test_a_mirror_without_the_pinned_commit_is_refused(publish, tmp_path):
    publish("tau3", TAU3_DATA)
    with pytest.raises(InputError, match="not our ref"):
        fetch(replace(RELEASES["tau3"], commit="1" * 40), "mock")
    assert folders_in_cache(tmp_path) == []


def test_a_commit_that_lacks_a_needed_file_leaves_no_cache(publish, tmp_path):
    publish("tau3", {name: text for name, text in TAU3_DATA.items() if "user_db" not in name})
    with pytest.raises(InputError, match=r"came without .*user_db\.json"):
        fetch(RELEASES["tau3"], "mock")
    assert folders_in_cache(tmp_path) == []


def test_an_interrupted_fetch_leaves_no_cache(publish, monkeypatch, tmp_path):
    publish("tau3", TAU3_DATA)
    real_run = subprocess.run

    def interrupted_at_the_end(command, **options):
        real_run(command, **options)
        if "checkout" in command:
            raise KeyboardInterrupt

    monkeypatch.setattr(subprocess, "run", interrupted_at_the_end)
    with pytest.raises(KeyboardInterrupt):
        fetch(RELEASES["tau3"], "mock")
    assert folders_in_cache(tmp_path) == []


def test_what_a_killed_fetch_left_is_cleared_away(publish, tmp_path):
    publish("tau3", TAU3_DATA)
    write(cached_root(RELEASES["tau3"], "mock").parent, {".mock.partial-x/tree/LICENSE": ""})
    fetch(RELEASES["tau3"], "mock")
    assert folders_in_cache(tmp_path) == ["mock"]


def test_the_data_command_fetches_ahead_of_time_and_shows_the_cache(publish, known_as_official):
    publish("tau3", TAU3_DATA)

    def states(*arguments):
        return {row["server"]: row["state"] for row in evaluator("data", *arguments, "--json").json["data"]}

    assert set(states().values()) == {"not fetched"}
    assert states("fetch", "--suite", "tau3", "--server", "mock") == {"mock": "cached"}
    root = cached_root(RELEASES["tau3"], "mock")
    assert str(root) in evaluator("data").out
    write(root, {f"{MOCK}/policy.md": "Edited."})
    assert states()["mock"] == "modified"
    (root / MOCK / "db.json").unlink()
    assert states()["mock"] == "incomplete"
    assert evaluator("data", "--server", "mok").refused("'mok'", "mock")
