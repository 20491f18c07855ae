"""However an agent fails, the cause is named, its last words are kept, and none of its processes is left."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.agents import one_episode, start_run

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs Linux, to follow detached processes")
KINDS = ["cmd", "chat", "acp"]


def misbehaving(kind, ending):
    """A program that starts a child and a detached grandchild, notes their ids and its own, and then does `ending`."""
    if kind == "acp":
        pytest.importorskip("acp", reason="needs the `acp` extra")
    Path("pids").touch()
    Path("agent.sh").write_text(f"""
        export MARK="$1"
        sleep 60 & child=$!
        detached=$(setsid sleep 60 >/dev/null & echo $!)
        echo "$$ $child $detached" >> "$1"
        echo "my last words" >&2
        {ending}
    """)
    return f"{kind}:sh agent.sh pids"


def survivors():
    """Found by the mark that they carry, since the ids that they noted are those inside their sandbox."""
    assert Path("pids").read_text()
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (
                bytes(Path("pids").absolute())
                in (process / "cmdline").read_bytes() + (process / "environ").read_bytes()
            ):
                found.append(process.name)
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("exit 3", "exited with status 3"),
        ("kill -KILL $$", "exited with status 137 (SIGKILL)"),
        ("yes", "flooded its output"),
        ("cat /dev/zero", "flooded its output"),
    ],
)
def test_an_agent_that_crashes_or_floods(kind, ending, cause):
    episode, verdict = one_episode(misbehaving(kind, ending))
    assert (episode.ending, verdict.reward, survivors()) == ("agent_error", 0, [])
    assert cause in verdict.failures[0].reason and episode.problem.endswith("my last words")
    assert len(episode.agent_output) < 70_000


@pytest.mark.parametrize(
    ("kind", "flag", "cause"),
    [
        ("cmd", "--agent-timeout", "never connected"),
        ("acp", "--agent-timeout", "never connected"),
        ("chat", "--agent-timeout", "hung"),
        ("cmd", "--timeout", "took more than"),
    ],
)
def test_an_agent_that_hangs(kind, flag, cause):
    episode, verdict = one_episode(misbehaving(kind, "sleep 60"), flag, 2)
    assert (episode.ending, verdict.reward, survivors()) == ("timeout", 0, [])
    assert cause in episode.problem and episode.problem.endswith("my last words")


@pytest.mark.parametrize("kind", ["cmd", "acp"])
def test_an_agent_that_exits_without_connecting(kind):
    episode, _ = one_episode(misbehaving(kind, "exit 0"))
    assert (episode.ending, survivors()) == ("agent_error", [])
    assert "never connected" in episode.problem and episode.problem.endswith("my last words")


def test_a_reply_beyond_the_limit_is_the_agents_fault():
    episode, _ = one_episode(misbehaving("chat", "yes | head -c 2000000"))
    assert (episode.ending, "reply is longer" in episode.problem) == ("agent_error", True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
@pytest.mark.parametrize("flags", [(), ("--no-sandbox",)], ids=["sandbox", "none"])
def test_stopping_the_run_stops_agents_that_ignore_sigterm(number, flags):
    agent = misbehaving("cmd", "trap '' TERM; echo $$ >> \"$1\"; exec sleep 60")
    Path("tmp").mkdir()
    env = os.environ | {"TMPDIR": str(Path("tmp").absolute())}
    with start_run("--server", "mock", "--agent", agent, "--num-tasks", 3, *flags, env=env) as run:
        wait_until(lambda: len(Path("pids").read_text().split()) == 12)
        run.send_signal(number)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    if number == signal.SIGKILL:
        wait_until(lambda: not (survivors() or any(Path("tmp").iterdir())))
    else:
        assert (survivors(), list(Path("tmp").iterdir())) == ([], [])
