"""Runs a script in bubblewrap: no network, no environment, none of the host's files but its programs, and limits."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any

from servers.core import InputError

FOLDER = "/knowledge"
MAX_FILE_BYTES = 16 << 20
"""For each file written, standard output and error included, and for each folder that can be written to."""
MAX_MEMORY_BYTES = 256 << 20
MAX_PROCESSES = 32
_NOBODY = 65534
_PROGRAMS = ("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/etc/alternatives")
"""Not the whole of /usr, under which people keep projects and data."""

SCRATCH = ("--size", str(MAX_FILE_BYTES), "--tmpfs")
"""With a path after it, mounts an empty folder that lasts for one run."""
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--new-session"),
    *("--cap-drop", "ALL", "--hostname", "sandbox"),
    *(word for path in _PROGRAMS for word in ("--ro-bind-try", path, path)),
    *("--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev", *SCRATCH, "/tmp"),
)
_LIMITS = (f"--as={MAX_MEMORY_BYTES}", f"--nproc={MAX_PROCESSES}", f"--fsize={MAX_FILE_BYTES}", "--core=0")
_ENVIRONMENT = {"PATH": "/usr/bin:/bin", "HOME": FOLDER, "LC_ALL": "C.UTF-8"}


@dataclass(frozen=True)
class Outcome:
    code: int
    output: bytes
    errors: bytes


def run(mount: Sequence[str], script: Sequence[str], seconds: float, stdin: IO[bytes] | None = None) -> Outcome:
    """Run `bash -c` in FOLDER, which `mount` provides. Past the time limit, all is killed and TimeoutError raised."""
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise FileNotFoundError("bwrap is not installed")
    command = [bwrap, *_ISOLATION, *mount, FOLDER, "--chdir", FOLDER, "--remount-ro", "/"]
    command += ["prlimit", *_LIMITS, "nice", "bash", "-c", *script]
    # The kernel does not hold root to a limit on processes.
    identity: dict[str, Any] = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    with TemporaryFile("a+b") as output, TemporaryFile("a+b") as errors:
        for file in (output, errors):
            os.fchmod(file.fileno(), 0o622)  # so that `> /dev/stderr` works under another identity
        try:
            code = subprocess.call(
                command,
                stdin=stdin or subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=_ENVIRONMENT,
                cwd="/",
                timeout=seconds,
                **identity,
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError("it did not finish in time") from None
        return Outcome(code, content(output), content(errors))


def require_sandbox(mount: Sequence[str]) -> None:
    try:
        outcome = run(mount, ["tar --version"], seconds=30)
        if outcome.code:
            raise OSError(outcome.errors.decode(errors="replace").strip().partition("\n")[0] or "it failed to start")
    except OSError as error:
        raise InputError(
            f"the shell needs a sandbox, and there is none that works ({error}); install bubblewrap 0.8 or later "
            "on Linux with user namespaces allowed, or choose a --retrieval-config without a shell"
        ) from None


def content(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()
