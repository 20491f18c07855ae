"""An agent that is a program: how it is described, and the empty folder and environment that it starts in."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import gettempdir

import anyio.to_thread

from client.agents.processes.process import Output, Process, running
from client.agents.processes.sandbox import Sandbox
from client.agents.relay import RelayedAgent
from client.keys import is_secret, remember
from client.models.proxy.upstreams import direct_to, set_in_dotenv, upstreams_for
from client.participant import PartyContext
from servers.core.episode import NO_SANDBOX
from servers.core.errors import InputError
from servers.core.io.scratch import scratch_folder
from servers.core.prompts import fill
from servers.core.serving.endpoint import ExtraTool

INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ")
_TEXTS = ("{prompt}", "{policy}")
"""Placeholders for text that is not ours. It is never spliced into an argument, which a shell might then read."""


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    resume: Sequence[str] = ()
    """For a chat program's later turns."""
    model: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    """Written under its HOME."""
    has_policy: bool = False
    """Its settings make the policy its system prompt, so it is not told a second time."""

    def needed_paths(self) -> set[Path]:
        """What its command and its variables name, and what any agent needs. A sandbox leaves their folders in view."""
        texts = (*self.command, *self.resume, *self.env.values(), os.environ.get("PATH", ""))
        named = [name for text in texts for name in (text, *re.split(r"""[\s:=<>'"]+""", text))]
        named += [gettempdir(), sys.prefix, __file__, str(Path.cwd())]
        return {Path(os.path.realpath(name)) for name in named if name.startswith("/") and "\0" not in name}


def split_command(line: str) -> list[str]:
    """A command line as words, with the paths in it made absolute, since it will run in another folder."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"the agent's command cannot be read: {str(error).lower()}") from None
    if not words:
        raise InputError("the agent's command is empty")
    _remember_keys(words)
    return [words[0], *map(anchored, words[1:])]


def _remember_keys(words: Sequence[str]) -> None:
    """The command is saved with the run, so what follows `--api-key`, `TOKEN=` or `Authorization:` must be hidden."""
    for word, following in pairwise([*words, ""]):
        name, equals, value = word.partition("=")
        if is_secret(name) and (equals or name.startswith("-")):
            remember(value if equals else following)
        if (header := re.fullmatch(r"(?:-[\w-]+=)?([\w-]+): *(?:\w+ )?(\S+)", word)) and is_secret(header[1]):
            remember(header[2])


def anchored(word: str, folder: Path = Path()) -> str:
    """With a path in it made absolute, starting from the folder.

    A bare word that names a folder is left alone: it is more often a subcommand or a module.
    """
    value = re.sub(r"^-[\w-]+=", "", word)
    path = folder / os.path.expanduser(value)  # noqa: PTH111 (these never raise, where Path's do)
    named = os.path.isfile(path) or (os.path.isdir(path) and ("/" in value or value in (".", "..")))  # noqa: PTH112, PTH113
    is_path = named or value.startswith(("./", "../"))
    return word.removesuffix(value) + str(path.absolute()) if is_path else word


def mcp_config(url: str) -> str:
    return json.dumps({"mcpServers": {"tau": {"type": "http", "url": url}}})


@dataclass(frozen=True)
class Workspace:
    """Where one episode's processes run."""

    folder: Path
    env: Mapping[str, str]
    values: Mapping[str, str]
    """Of the placeholders."""
    output: Output
    holds: Sequence[int]
    """They keep the folder for as long as a process may write to it."""
    sandbox: Callable[[], Sequence[str]]
    """Gives the words to put before a command."""

    @asynccontextmanager
    async def start(self, command: Sequence[str], prompt: str = "") -> AsyncIterator[Process]:
        texts = {"{prompt}": prompt, "{policy}": self.values["policy"]}
        words = [as_text(texts[word]) if word in texts else fill(word, **self.values) for word in command]
        sandbox = await anyio.to_thread.run_sync(self.sandbox)
        async with running(words, self.folder, self.env, self.output, sandbox, self.holds) as process:
            yield process


def as_text(text: str) -> str:
    """With a space in front where a program could take it for a flag, a file of flags or a command of its own."""
    text = text.replace("\0", "").encode(errors="replace").decode()
    return f" {text}" if text.startswith(("-", "+", "@", "/", "!")) else text


@contextmanager
def workspace(
    program: Program, url: str, policy: str, sandbox: Callable[[], Sequence[str]] = tuple
) -> Iterator[Workspace]:
    with scratch_folder("tau-agent-") as scratch:
        root = scratch.path
        folder, home, temporary = root / "work", root / "home", root / "tmp"
        for path in (folder, home, temporary):
            path.mkdir()
        config, policy_file = root / "mcp.json", root / "policy.md"
        config.write_text(mcp_config(url), "utf-8")
        policy_file.write_text(policy, "utf-8", "replace")
        values = {"mcp_url": url, "mcp_config": str(config), "policy_file": str(policy_file), "home": str(home)}
        values |= {"model": program.model} if program.model else {}
        env = {name: os.environ[name] for name in INHERITED if name in os.environ}
        env |= {"HOME": str(home), "TMPDIR": str(temporary), "NO_COLOR": "1"}
        env |= {f"TAU_{name.upper()}": value for name, value in values.items() if name != "home"}
        env |= {name: fill(value, **values) for name, value in program.env.items()}
        values["policy"] = policy
        quoted = {name: json.dumps(value, ensure_ascii=False)[1:-1] for name, value in (env | values).items()}
        for relative, text in program.files.items():
            (home / relative).parent.mkdir(parents=True, exist_ok=True)
            (home / relative).write_text(fill(text, **quoted), "utf-8", "replace")
        yield Workspace(folder, env, values, Output(), scratch.holds, sandbox)


class ProgramAgent(RelayedAgent):
    sandbox: Sandbox | None = None

    def __init__(self, program: Program) -> None:
        if os.name != "posix":
            raise InputError("agents that are programs need Linux or macOS; on Windows use WSL, or --agent external")
        self.program = replace(
            program, command=_ready(program.command, program), resume=_ready(program.resume or program.command, program)
        )
        self._set_in_dotenv = set_in_dotenv(self.program.command)

    def sandbox_command(self, notes: list[str]) -> Sequence[str]:
        """A Ray worker may lack the sandbox that the run's own machine has. The episode's notes then say so."""
        try:
            if self.sandbox:
                return self.sandbox.command(self.program.needed_paths())
        except OSError as error:
            if (note := f"{NO_SANDBOX}: {error}") not in notes:
                notes.append(note)
        return ()

    def introduced(self, context: PartyContext, text: str) -> str:
        """The text after the policy, unless the agent has that already."""
        return (
            text
            if self.program.has_policy
            else f"Follow this policy.\n\n<policy>\n{context.policy}\n</policy>\n\n{text}"
        )

    @asynccontextmanager
    async def workspace(self, context: PartyContext, *extras: ExtraTool) -> AsyncIterator[Workspace]:
        served = (
            replace(context, endpoint=replace(context.endpoint, instructions=None))
            if self.program.has_policy
            else context
        )
        sandbox = partial(self.sandbox_command, context.notes)
        async with self._proxied(context) as program:
            with served.publish(*extras) as url, workspace(program, url, context.policy, sandbox) as place:
                try:
                    yield place
                finally:
                    context.output = str(place.output)

    @asynccontextmanager
    async def _proxied(self, context: PartyContext) -> AsyncIterator[Program]:
        """The program, with its base URLs leading to a proxy of this episode's own."""
        if not (self.accounting.proxied and context.traffic):
            yield self.program
            return
        from client.models.proxy.server import HOST, model_proxy  # aiohttp is slow to import

        env = self.program.env
        async with model_proxy(upstreams_for(env, self._set_in_dotenv), context.traffic) as base_urls:
            yield replace(self.program, env={**env, **base_urls, **direct_to(HOST, env)})


def _ready(command: Sequence[str], program: Program) -> list[str]:
    """The command with its program's full path. One that cannot work is refused."""
    for word in command:
        if word not in _TEXTS and (inside := next((text for text in _TEXTS if text in word), None)):
            raise InputError(f"{inside} must be a whole argument of the agent's command, not a part of one")
    if not program.model and any(
        "{model}" in text for text in (*command, *program.env.values(), *program.files.values())
    ):
        raise InputError("this agent needs a model: add --agent-llm MODEL")
    found = shutil.which(os.path.expanduser(command[0]), path=program.env.get("PATH"))  # noqa: PTH111
    if found is None:
        name = command[0].partition("=")[0]
        hint = "; to set a variable, use --agent-env" if name != command[0] else ""
        raise InputError(f"the agent's program {name!r} was not found, or is not executable{hint}")
    return [str(Path(found).absolute()), *command[1:]]
