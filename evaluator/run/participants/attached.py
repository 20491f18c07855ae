"""Agents that bring their own loop and MCP client, made from a SPEC and the run's options."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from client.agents.chat import ChatAgent
from client.agents.command import CommandAgent
from client.agents.preset import Preset
from client.agents.processes.program import Program, split_command
from client.agents.python import PythonAgent
from client.keys import is_secret, names_a_model, remember
from client.participant import Participant
from evaluator.options import RunOptions
from servers.core.errors import InputError, missing_extra
from servers.core.serving.http import LOOPBACK

Address = tuple[str, int, str | None]
"""The arguments of `serve_http`."""


def command(kind: str, line: str, options: RunOptions) -> Participant:
    resume = split_command(options.agent_continue) if options.agent_continue else ()
    return _agent_for(kind, Program(split_command(line), resume, options.agent_llm, _environment(options)))


def python(target: str, options: RunOptions) -> Participant:
    return PythonAgent(target, options.agent_python, options.agent_llm, _environment(options))


def a2a(url: str, options: RunOptions) -> Participant:
    with _needs_extra("a2a"):
        from client.agents.a2a import A2AAgent
    return A2AAgent(url, _environment(options).get("A2A_TOKEN"))


def preset(path: Path, options: RunOptions) -> Participant:
    described = Preset.read(path)
    program = described.program(options.agent_llm, _environment(options))
    agent = _agent_for(described.kind, program)
    if missing := [key for key in described.keys if key not in program.env]:
        raise InputError(f"{path.stem} starts with an empty HOME, so it has no login: set {missing[0]}")
    return agent


def address(options: RunOptions) -> Address:
    """Where the episodes' URLs are served."""
    host, port = host_and_port("--listen", options.listen or "0")
    origin = options.public_url and options.public_url.rstrip("/")
    if origin and not re.fullmatch(r"https?://[\w.-]+(:[0-9]+)?", origin):
        raise InputError("write --public-url with no path, like https://tau.example.com or http://my-laptop:8765")
    if host == "0.0.0.0" and not origin:
        raise InputError("--listen 0.0.0.0 needs --public-url, the address at which agents reach this machine")
    if origin and not options.listen:
        raise InputError("--public-url needs --listen, to say which port it leads to")
    return host, port, origin


def host_and_port(flag: str, text: str) -> tuple[str, int]:
    if not (found := re.fullmatch(r"(?:([\w.-]+):)?([0-9]{1,5})", text)):
        raise InputError(f"write {flag} as PORT, or as HOST:PORT")
    return found[1] or LOOPBACK, int(found[2])


def _agent_for(kind: str, program: Program) -> Participant:
    if kind != "acp":
        return {"cmd": CommandAgent, "chat": ChatAgent}[kind](program)
    with _needs_extra("acp"):
        from client.agents.acp import AcpAgent
    return AcpAgent(program)


def _environment(options: RunOptions) -> dict[str, str]:
    env = {}
    for setting in options.agent_env:
        name, given, value = setting.partition("=")
        if not name.isidentifier() or "\0" in value:
            raise InputError("write --agent-env as NAME, or as NAME=VALUE")
        if not given and name not in os.environ:
            raise InputError(f"--agent-env names {name if name.isupper() else 'a variable'}, which is not set")
        env[name] = value if given else os.environ[name]
        if is_secret(name) or (given and not _is_public(name, value, options)):
            remember(env[name], surely=is_secret(name))
    return env


def _is_public(name: str, value: str, options: RunOptions) -> bool:
    """Any other value could be a key. Hiding these would blank the run's own record of its models and its agent."""
    specs = options.agent_llm, options.user, options.user_llm, options.judge
    is_path = os.path.exists(value.partition(os.pathsep)[0])  # noqa: PTH110 (Path's raises for a name that is too long)
    return names_a_model(name) or is_path or any(value in spec for spec in specs if spec)


@contextmanager
def _needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        raise missing_extra(f"--agent {extra}:...", extra) from None
