"""The knowledge base as a folder of files, for an agent to explore with shell commands."""

import io
import os
import re
import tarfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from weakref import WeakKeyDictionary, finalize

from servers.banking.knowledge import sandbox
from servers.banking.knowledge.documents import Document
from servers.banking.knowledge.once import once
from servers.banking.knowledge.sandbox import Outcome
from servers.core import Refusal, World
from servers.core.io.scratch import scratch_folder

MAX_OUTPUT_BYTES = 200_000

Shell = Callable[[World, str], str]
Runner = Callable[[World, str, float], Outcome]

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_LEAVES_FOLDER = re.compile(r"\.\.|~|\$\{?HOME\b|(?<![^\s<>|;&(=`])/(?!dev/null\b)")
_LONG_LISTING = re.compile(r"^([-dl][-rwxsStT]{9}\S? +\d+) +\S+ +\S+( +\S+) \w{3} +\d+ +[\d:]+", re.MULTILINE)
_UNPACK_RUN_PACK = """
tar -xf - || exit
bash -c "$1" < /dev/null
code=$?
tar -cf /dev/stdin . 2> /dev/null
exit $code
"""


def shell_over(documents: Sequence[Document], writable: bool, seconds: float) -> Shell:
    """Tries the sandbox at once."""
    runner = _writable(documents) if writable else _read_only(documents)

    def shell(world: World, command: str) -> str:
        if "\0" in command:
            raise Refusal("A command cannot hold a null character.")
        if found := _LEAVES_FOLDER.search(_QUOTED.sub("_", command)):  # as tau2-bench does; the sandbox confines
            raise Refusal(f"Commands must stay in the knowledge base's folder, so {found[0]!r} is not allowed there.")
        try:
            return _reply(command, runner(world, command, seconds))
        except TimeoutError:
            raise Refusal(f"The command was stopped after {seconds:g} seconds.") from None

    return shell


def _read_only(documents: Sequence[Document]) -> Runner:
    """All episodes share one temporary folder, which is removed with the suite, or when the process ends."""
    stack = ExitStack()
    folder = stack.enter_context(scratch_folder("tau-mcp-knowledge-")).path
    mount = ["--ro-bind", str(folder)]

    def run(world: World, command: str, seconds: float) -> Outcome:
        return sandbox.run(mount, [command], seconds)

    finalize(run, stack.close)
    folder.chmod(0o755)
    for name, data in _files(documents).items():
        (folder / name).write_bytes(data)
        (folder / name).chmod(0o644)
    sandbox.require_sandbox(mount)
    return run


def _writable(documents: Sequence[Document]) -> Runner:
    """Between commands, an episode's files are an archive in memory that goes with its World.

    Only the sandbox unpacks it, into a folder of limited size, so nothing that an agent writes reaches the host.
    """
    sandbox.require_sandbox(sandbox.SCRATCH)
    original = once(lambda: _archive(_files(documents)))
    archives: WeakKeyDictionary[World, bytes] = WeakKeyDictionary()

    def run(world: World, command: str, seconds: float) -> Outcome:
        with TemporaryFile() as archive:
            archive.write(archives.get(world) or original())
            archive.seek(0)
            os.fchmod(archive.fileno(), 0o622)
            outcome = sandbox.run(sandbox.SCRATCH, [_UNPACK_RUN_PACK, "bash", command], seconds, archive)
            packed = sandbox.content(archive)
        if len(packed) >= sandbox.MAX_FILE_BYTES:
            raise Refusal(f"The files would pass {sandbox.MAX_FILE_BYTES >> 20} MiB, so the command was undone.")
        archives[world] = packed
        return outcome

    return run


def _files(documents: Sequence[Document]) -> dict[str, bytes]:
    files, lines = {"INDEX.md": ""}, []
    for document in sorted(documents, key=lambda document: document.id):
        stem = re.sub(r"[^\w.-]", "_", document.id)
        while (name := f"{stem}.md") in files:
            stem += "_"
        files[name] = f"# {document.title}\n\n{document.content}"
        lines.append(f"- {name}: {document.title}\n")
    files["INDEX.md"] = f"# Index\n\n{len(documents)} documents\n\n{''.join(lines)}"
    return {name: text.encode(errors="replace") for name, text in files.items()}


def _archive(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def _reply(command: str, outcome: Outcome) -> str:
    if max(len(outcome.output), len(outcome.errors)) >= sandbox.MAX_FILE_BYTES:
        raise Refusal(f"The command was stopped after writing {sandbox.MAX_FILE_BYTES >> 20} MiB.")
    if outcome.code == 0:
        return _LONG_LISTING.sub(r"\1 user user\2 Jan  1 00:00", _shown(outcome.output)) or "(no output)"
    if outcome.code == 1 and not outcome.errors and "grep" in command:
        return _shown(outcome.output) or "No matches found."
    return f"The command failed with exit code {outcome.code}.\n{_shown(outcome.errors)}".rstrip()


def _shown(data: bytes) -> str:
    text = data[:MAX_OUTPUT_BYTES].decode(errors="replace")
    return text if len(data) <= MAX_OUTPUT_BYTES else f"{text}\n[Cut at {MAX_OUTPUT_BYTES} of {len(data)} bytes.]"
