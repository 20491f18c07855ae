import gc
import socket
import tempfile
from pathlib import Path

import anyio
import pytest

from servers.banking.knowledge import Document, sandbox, shell
from servers.core import InputError, World
from servers.core.serving.backend import Backend


@pytest.fixture
def terminal(bank):
    try:
        sandbox.require_sandbox(sandbox.SCRATCH)
    except InputError as error:
        pytest.skip(str(error))
    return bank


@pytest.fixture(params=["terminal_use", "terminal_use_write"])
def world(request, terminal):
    return terminal(request.param)


def run(world, command):
    return world.call("agent", "shell", {"command": command}).output


def test_the_folder_holds_a_file_for_each_document_and_an_index(world, documents):
    assert run(world, "ls").split() == ["INDEX.md", "blank.md", "cards__lost_.md", "hours.md", "savings.md", "wires.md"]
    assert run(world, "cat wires.md") == f"# Sending money abroad\n\n{documents[0].content}"
    assert "5 documents\n\n- blank.md: Draft\n- cards__lost_.md: Lost cards\n" in run(world, "cat INDEX.md")
    assert run(world, "ls -l blank.md") == "-rw-r--r-- 1 user user 9 Jan  1 00:00 blank.md\n"


def test_documents_whose_file_names_would_clash_are_all_there(terminal):
    world = terminal("terminal_use", [Document(name, "T", "text") for name in ("a/b", "a b", "INDEX")])
    assert len(run(world, "grep -l text *.md").split()) == 3


def test_a_failure_gives_its_code_and_errors_and_a_silent_grep_means_no_matches(world):
    assert run(world, "echo out; echo why >&2; exit 3") == "The command failed with exit code 3.\nwhy"
    assert run(world, "grep -r mortgage .") == "No matches found."
    assert run(world, """awk '/wire/ {print "a..b ~"}' ./wires.md 2>/dev/null""") == "a..b ~\n"


@pytest.mark.parametrize("command", ["ls ..", "ls ~", "echo $HOME", "ls /", "cat </tmp/notes", "echo \0"])
def test_a_command_that_names_a_place_outside_is_refused(terminal, command):
    assert terminal("terminal_use").call("agent", "shell", {"command": command}).error


def test_the_hosts_files_environment_and_network_are_out_of_reach(world, monkeypatch):
    monkeypatch.setenv("BANK_TEST_KEY", "secret")
    assert "secret" not in run(world, "env")
    with tempfile.NamedTemporaryFile() as file, socket.create_server(("127.0.0.1", 0)) as listener:
        Path(file.name).chmod(0o644)
        assert "No such file" in run(world, f"cat '{file.name}'")
        assert "refused" in run(world, f"echo hi > '/dev/tcp/127.0.0.1/{listener.getsockname()[1]}'")


def test_the_read_only_folder_cannot_be_changed(terminal):
    assert "Read-only" in run(terminal("terminal_use"), "rm wires.md")


def test_written_files_last_for_their_own_episode_only(terminal):
    first = terminal("terminal_use_write")
    run(first, "mkdir notes; echo remember > notes/a.md; rm wires.md; exit 1")
    assert run(first, "cat notes/a.md; ls w* 2>/dev/null | wc -l") == "remember\n0\n"
    assert run(World(first.suite), "ls -d n* w* 2>/dev/null; true") == "wires.md\n"


def test_nothing_is_left_on_disk(terminal, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        assert run(terminal("terminal_use"), "ls w*") == run(terminal("terminal_use_write"), "touch a; ls w*")
        gc.collect()
        assert list(Path(folder).iterdir()) == []


def test_files_past_the_limit_are_undone(terminal):
    world = terminal("terminal_use_write")
    assert "undone" in run(world, "truncate -s 10M a b; rm wires.md")
    assert run(world, "ls a w* 2>/dev/null; true") == "wires.md\n"


def test_output_is_limited(world):
    assert run(world, "yes").startswith("Error: The command was stopped")
    assert run(world, "seq 100000").endswith(f"[Cut at {shell.MAX_OUTPUT_BYTES} of 588895 bytes.]")


def test_memory_and_processes_are_limited(terminal):
    world = terminal("terminal_use")
    assert "memory exhausted" in run(world, "dd if='/dev/zero' of=/dev/null bs=300M count=1")
    assert "fork" in run(world, "sh -c 'for i in $(seq 40); do sleep 5 & done'")


@pytest.mark.anyio
@pytest.mark.parametrize("variant", ["terminal_use", "terminal_use_write"])
async def test_an_endless_command_is_an_error_that_holds_up_nobody(terminal, variant):
    stuck = terminal(variant, shell_timeout=1.5)
    finished = []

    async def call(world, command):
        finished.append((await Backend(world).call("agent", "shell", {"command": command})).text)

    async with anyio.create_task_group() as group:
        group.start_soon(call, stuck, "sleep infinity & sleep infinity")
        group.start_soon(call, World(stuck.suite), "echo other")
    await call(stuck, "ls w*")
    assert finished == ["other\n", "Error: The command was stopped after 1.5 seconds.", "wires.md\n"]


@pytest.mark.parametrize("script", [None, "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1"])
def test_without_a_working_sandbox_the_variant_is_refused(bank, monkeypatch, script):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        if script:
            Path(folder, "bwrap").write_text(script)
            Path(folder, "bwrap").chmod(0o755)
        monkeypatch.setenv("PATH", folder)
        with pytest.raises(InputError, match="no namespaces" if script else "bwrap is not installed"):
            bank("terminal_use")
