"""`run --from RUN:EPISODE --at-turn N`: the episode that is meant, and what a run takes over from it."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from client.fork import Fork, turns
from client.keys import HIDDEN, without_keys
from client.transcript import Transcript
from evaluator.formats import open_saved
from evaluator.options import RunOptions, is_model
from evaluator.run.participants import AGENTS, USERS, user_borrows
from evaluator.storage.saved import SavedRun
from servers.core.episode import Episode, Origin
from servers.core.errors import InputError, unknown
from servers.core.external import refuse_external
from servers.core.message import Message
from servers.core.suite import Suite
from servers.core.suites.saved import SUITE_FILE
from servers.core.suites.source import SuiteSpec
from servers.core.task import Task


@dataclass(frozen=True)
class ForkSource:
    run: SavedRun
    episode: Episode
    task: Task
    turn: int

    @classmethod
    def named_in(
        cls, options: RunOptions, data: str | None, server: str | None, suite: str | None
    ) -> "ForkSource | None":
        if options.fork_from is None and options.at_turn is None:
            return None
        if options.fork_from is None or options.at_turn is None:
            raise InputError("--from RUN:EPISODE and --at-turn N go together")
        if options.split or options.task_ids or options.num_tasks:
            raise InputError("--from goes on with one episode's task, so no tasks can be chosen with it")
        run, episode = saved_episode(options.fork_from, data, server, suite, to_fork=True)
        if (run.path / SUITE_FILE).is_file():
            refuse_external(run.suite(), "--from")
        return cls(run, episode, run.tasks[episode.task_id], options.at_turn)

    def source(self, given: Mapping[str, Any]) -> SuiteSpec:
        was = self.run.header.source
        return was.model_copy(update={"settings": _without_hidden(was.settings), **given})

    def defaults_for(self, options: RunOptions) -> RunOptions:
        """What was not given is the original's, as far as it shapes an episode."""
        was, given = self.run.header.options, options.model_dump(exclude_unset=True, exclude_none=True)
        kept = was.model_dump(include=was.marked("fork_keeps")) | self._agent(given) | self._user(given)
        if "judge" not in given:
            kept["judge_llm_args"] = was.judge_llm_args and _without_hidden(was.judge_llm_args)
        lacking = [name for name in kept if name.endswith("_args") and name not in given and _hides(kept[name])]
        if lacking:
            flag = lacking[0].replace("_", "-")
            raise InputError(f"the original's address held a key, which was not saved; give --{flag}")
        name = f"{self.run.path.resolve()}:{self.episode.id}"
        return RunOptions.model_validate(kept | given | {"fork_from": name})

    def fork(self, suite: Suite, options: RunOptions) -> Fork:
        refuse_external(suite, "--from")
        if suite.rules.solo != self.run.header.source.solo:
            raise InputError("a fork cannot change whether the agent works solo")
        if suite.data_hash != self.run.header.suite.data_hash:
            raise InputError(
                f"{self.run.path} used another database than the {suite.name} suite of {suite.domain.name} has here; "
                "name the same suite, or the right copy with --data"
            )
        every = turns([self._passed_on(message, options) for message in self.episode.messages])
        if self.turn > len(every) + 1:
            raise InputError(f"--at-turn {self.turn}: episode {self.episode.id!r} has only {len(every)} turns")
        transcript = Transcript(options.adapt(suite).rules, self.task.history)
        greeted = bool(every) and every[0][0].role == "assistant" and bool(transcript.messages)
        played = every[len(turns(self.task.history)) or greeted : self.turn - 1]
        if played and len(played[-1]) <= len(played[-1][0].tool_calls or []):
            raise InputError(f"--at-turn {self.turn}: the tool calls of the turn before it were never answered")
        for message, *results in played:
            transcript.add(message, results)
        if transcript.ending:
            why = transcript.problem or transcript.ending
            raise InputError(f"--at-turn {self.turn}: the conversation is over before that turn ({why})")
        origin = Origin(run=str(self.run.path.resolve()), episode=self.episode.id, turn=self.turn)
        return Fork(origin, played, self.episode.calls)

    def _agent(self, given: Mapping[str, Any]) -> dict[str, Any]:
        was = self.run.header.options
        kept = {"agent_llm_args": _without_hidden(was.agent_llm_args)}
        if "agent" in given or ("agent_llm" in given and (is_model(was.agent) or not was.agent_llm)):
            return {} if _other_provider(was.agent, given.get("agent_llm") or given["agent"]) else kept
        if not self._can_repeat(was.agent, AGENTS):
            raise InputError(f"the original's agent ({was.agent}) cannot be started from here; name one with --agent")
        return kept | was.model_dump(include=was.marked("fork_keeps_with_agent"))

    def _user(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A user that borrowed the agent's model keeps that model and its arguments, whatever the agent is now."""
        was = self.run.header.options
        arguments = was.user_llm_args
        if user_borrows(was):
            anew = given.get("agent_llm_args", {})
            same_server = without_keys(anew.get("api_base")) == was.agent_llm_args.get("api_base")
            arguments = {n: anew.get(n, v) if same_server and _hides(v) else v for n, v in was.agent_llm_args.items()}
        kept = {"user_llm_args": arguments and _without_hidden(arguments)}
        if named := given.get("user_llm") or given.get("user"):
            return {} if _other_provider(was.user, named) else kept
        return kept | {"user": was.user} if self._can_repeat(was.user, USERS) else {}

    def _can_repeat(self, spec: str | None, forms: Collection[str]) -> bool:
        """Another harness's file may name a model, but never a program to start."""
        kinds = {form.partition(":")[0] for form in forms} if self.run.is_ours else {"llm"}
        return spec is not None and spec.partition(":")[0] in kinds and not _hides(spec)

    def _passed_on(self, message: Message, options: RunOptions) -> Message:
        """Reasoning goes back only to the model that it came from, and its tokens mean nothing for another."""
        same = getattr(options, message.party) == getattr(self.run.header.options, message.party)
        return message if same else message.model_copy(update={"thinking": None, "tokens": None})


def saved_episode(
    text: str, data: str | None, server: str | None, suite: str | None, to_fork: bool = False
) -> tuple[SavedRun, Episode]:
    """The episode that `--from RUN:EPISODE` names. Its task is among the run's."""
    path, name = _path_and_name(text)
    run = open_saved(path, data, server, suite, to_fork=to_fork)
    episode = _find(run, name)
    if episode.task_id not in run.tasks:
        raise InputError(f"task {episode.task_id!r} is not in {path}")
    return run, episode


def _path_and_name(text: str) -> tuple[Path, str]:
    """Both may hold colons, so the path is the longest part before one that exists."""
    for place in reversed([n for n, character in enumerate(text) if character == ":"]):
        if os.path.exists(path := os.path.expanduser(text[:place])):  # noqa: PTH110, PTH111 (Path's can raise)
            return Path(path), text[place + 1 :]
    raise InputError(f"--from {text}: expected RUN:EPISODE, where RUN is a run folder or a results file that exists")


def _find(run: SavedRun, name: str) -> Episode:
    """By its id, or by its task's if it is that task's only episode."""
    ids, of_task = [], []
    for episode, _ in run.episodes():
        if episode.id == name:
            return episode
        ids.append(episode.id)
        of_task += [episode] if episode.task_id == name else []
    if len(of_task) != 1:
        raise unknown("episode", name, [episode.id for episode in of_task] or ids)
    return of_task[0]


def _without_hidden(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Keys were not saved, so they must come from the environment. An address with one in it must be given again."""
    return {name: value for name, value in arguments.items() if not _hides(value) or "://" in str(value)}


def _hides(value: object) -> bool:
    return HIDDEN in str(value)


def _other_provider(old: str | None, new: str) -> bool:
    """One provider's address and settings are of no use for another's models."""
    before, after = (spec.removeprefix("llm:").partition("/") for spec in (old or "", new))
    return is_model(old) and bool(before[1] and after[1]) and before[0] != after[0]
