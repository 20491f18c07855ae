"""The script that runs in an installation's own Python. It uses only the standard library and `tau2`.

Each line of its input is a request, `{"id", "method", "arguments"}`, for a method of `Installation`. Each line of its
output is `{"id", "result"}` or `{"id", "error"}`. Requests are answered in threads, so in any order. Forks keep
upstream's version number, so it probes for what is there, and passes tasks and verdicts on as it finds them.
"""

import gc
import json
import marshal
import os
import sys
import threading
import traceback
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from inspect import signature
from types import SimpleNamespace
from typing import Any

Json = dict[str, Any]
_NO_MODEL = "openai/unused"
_KINDS = ("read", "write", "think", "generic")
_OBJECTS_BETWEEN_COLLECTIONS = 2_000_000
_LARGE_TEXT = 100_000


class Mismatch(Exception):
    """What was asked does not fit this installation. The message is for the user."""


class Installation:
    def __init__(self) -> None:
        self.episodes: dict[int, Episode] = {}
        self.judging = threading.local()

    def load(self, domain: str, variant: str | None, settings: Json, offline: bool) -> None:
        """`offline` keeps a search tool that nobody chose, and that nobody will call, from asking for embeddings."""
        self.domain = domain
        self.registry = import_module("tau2.registry").registry
        if domain not in (domains := self.registry.get_domains()):
            raise Mismatch(f"it has no domain {domain!r}; choose from {', '.join(domains)}")
        self.builder, self.languages = _optional("tau2.runner.build"), _optional("tau2.multilingual.runtime")
        self.config, self.variant = self._configure(variant, settings)
        if offline and self.variant and not (variant or self.languages):
            self.config, _ = self._configure("bm25", {})
        self.splits, tasks = self._tasks()
        if not tasks:
            raise Mismatch(f"its domain {domain} has no tasks")
        if (variant or settings) and not (self.languages or self.environment_arguments(tasks[0])):
            raise Mismatch(f"its domain {domain} has no variants")
        self.tasks = {task.id: task for task in tasks}
        self.blank = Episode(self, tasks[0], as_task=False)
        self.data = _tables(self.blank.environment)
        self._meter_judge()
        _parse_large_files_once()
        gc.freeze()  # or every database that is built would set off several walks over all that is loaded by now
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

    def describe(self) -> Json:
        defaults = import_module("tau2.config")
        opening = import_module("tau2.orchestrator.orchestrator").DEFAULT_FIRST_AGENT_MESSAGE.content
        return {
            "version": _version(),
            "has_languages": bool(self.languages),
            "variant": self.variant,
            "data_folder": str(getattr(_optional("tau2.utils.utils"), "DATA_DIR", "")) or None,
            "greeting": self.blank.language.agent_greeting if self.languages else opening,
            "max_steps": getattr(defaults, "DEFAULT_MAX_STEPS", 200),
            "max_errors": getattr(defaults, "DEFAULT_MAX_ERRORS", 10),
            "briefing": self.blank.briefing(),
            "unlisted": {side: self.blank.unlisted(side) for side in ("agent", "user")},
            "data": self.data,
            "splits": self.splits,
            "tasks": [task.model_dump(mode="json") for task in self.tasks.values()],
        }

    def open(self, episode: int, task: Json | None) -> Json:
        opened = Episode(self, self._task(task) if task else self.blank.task, as_task=bool(task))
        self.episodes[episode] = opened
        return {"start": opened.start(), "briefing": opened.briefing()}

    def call(self, episode: int, by: str, tool: str, args: Json) -> Json:
        if not (opened := self.episodes.get(episode)):
            raise Mismatch("tau2-bench's process had to be started again, and has lost this episode")
        with opened.turn:
            return opened.call(by, tool, args)

    def close(self, episode: int) -> None:
        """It waits for a call that is under way, so that one which hangs is noticed."""
        if opened := self.episodes.pop(episode, None):
            with opened.turn:
                pass

    def play(self, task: Json, calls: list[Json]) -> Json:
        """Run the calls that can write on an environment of their own. Any other call is answered with null."""
        played = Episode(self, self._task(task))
        start = played.start()
        answers = [played.call(**call) if played.may_write(call["by"], call["tool"]) else None for call in calls]
        return {"start": start, "briefing": played.briefing(), "answers": answers}

    def grade(self, task: Json, messages: list[Json], ending: str, judge: Json | None, variables: Json) -> Json:
        """`messages` are those after the task's own history. Without a judge, assertions in words are left out.

        `variables` are for the judge, whose key may have been set after this process started.
        """
        os.environ.update(variables)
        real, evaluator = self._task(task), import_module("tau2.evaluator.evaluator")
        basis = (task.get("evaluation_criteria") or {}).get("reward_basis") or []
        options = {"domain": self.domain, "solo_mode": False, **self._grading_options(real, judge)}
        kind = "ALL_WITH_NL_ASSERTIONS" if "NL_ASSERTION" in basis else "ALL"
        options["evaluation_type"] = getattr(evaluator.EvaluationType, kind, evaluator.EvaluationType.ALL)
        if judge:
            judging: Any = import_module("tau2.evaluator.evaluator_nl_assertions")
            judging.DEFAULT_LLM_NL_ASSERTIONS = judge["model"]
            judging.DEFAULT_LLM_NL_ASSERTIONS_ARGS = judge["model_args"]
        elif getattr(criteria := real.evaluation_criteria, "nl_assertions", None):
            real = real.model_copy(update={"evaluation_criteria": criteria.model_copy(update={"nl_assertions": None})})
        times = {"start_time": "", "end_time": "", "duration": 0}
        simulation = import_module("tau2.data_model.simulation").SimulationRun(
            id="graded", task_id=real.id, termination_reason=ending, messages=[*_history(real), *messages], **times
        )
        self.judging.requests = []
        verdict = _call_with(evaluator.evaluate_simulation, simulation=simulation, task=real, **options)
        return {"verdict": verdict.model_dump(mode="json"), "requests": self.judging.requests}

    def _configure(self, variant: str | None, settings: Json) -> tuple[Any, str | None]:
        """The variant is the language in version 2.0, and before that the retrieval configuration."""
        config, chosen = None, "language" if self.languages else "retrieval_config"
        if self.builder:
            values = dict(settings) if self.languages else {"retrieval_config_kwargs": settings} if settings else {}
            values |= {chosen: variant} if variant else {}
            kind = import_module("tau2.data_model.simulation").TextRunConfig
            if lacking := values.keys() - kind.model_fields.keys():
                raise Mismatch(f"its runs have no setting {min(lacking)!r}")
            if self.languages and variant and variant not in (known := list(self.languages.list_languages())):
                raise Mismatch(f"it has no language {variant!r}; choose from {', '.join(map(str, known))}")
            config = kind(domain=self.domain, llm_agent=_NO_MODEL, llm_user=_NO_MODEL, **values)
        return config, getattr(config, chosen, None)

    def _tasks(self) -> tuple[dict[str, list[str]], list[Any]]:
        find_splits = getattr(self.registry, "get_task_splits_loader", lambda domain: None)
        splits = load_splits() if (load_splits := find_splits(self.domain)) else None
        if not self.languages:
            load = self.registry.get_tasks_loader(self.domain)
            return splits or {}, _call_with(load, task_split_name=None if splits else "base")
        tasks = list(self.languages.load_run_language(self.config).tasks)  # the registry would give other tasks
        ids = {task.id for task in tasks}
        return {name: among for name, among in (splits or {}).items() if ids.issuperset(among)}, tasks

    def _task(self, given: Json) -> Any:
        """A saved run or a results file may hold another task under a known id."""
        known = self.tasks.get(given["id"])
        if known and known.model_dump(mode="json") == given:
            return known
        return type(self.blank.task).model_validate(given)

    def _grading_options(self, task: Any, judge: Json | None) -> Json:
        if not self.languages:
            return {"env_kwargs": self.environment_arguments(task)}
        language = Episode(self, task, as_task=False).language
        scoring = import_module("tau2.data_model.semantic_communication").CommunicateScoring
        return {
            "env_kwargs": self.builder._build_env_kwargs(self.config, task, language_context=language),
            "communicate_scoring": scoring(judge=judge) if judge else scoring(scorer="substring"),
            "customer_language": language.provider_language,
        }

    def environment_arguments(self, task: Any) -> Json:
        build = getattr(self.builder, "_build_env_kwargs", None)
        return dict(build(self.config, task)) if build else {}

    def _meter_judge(self) -> None:
        judging = _optional("tau2.evaluator.evaluator_nl_assertions")
        if generate := getattr(judging, "generate", None):

            def metered(*args: Any, **kwargs: Any) -> Any:
                reply = generate(*args, **kwargs)
                self.judging.requests.append(getattr(reply, "usage", None) or {})
                return reply

            judging.generate = metered


class Episode:
    """One environment, with the agent and the user that tau2-bench would have put around it. They never run."""

    def __init__(self, installation: Installation, task: Any, as_task: bool = True) -> None:
        """Unless `as_task`, it has the domain's own starting state and all of the user's tools."""
        self.installation, self.task, self.as_task = installation, task, as_task
        self.turn = threading.Lock()
        if installation.builder:
            self.parts = _call_with(installation.builder.build_text_orchestrator, installation.config, task, seed=300)
        else:
            self.parts = _parts_by_hand(installation.registry.get_env_constructor(installation.domain)(), task)
        self.environment = self.parts.environment
        self.language: Any = self.parts.call_context.language if installation.languages else None
        if as_task:
            state = task.initial_state
            data, actions = state and state.initialization_data, state and state.initialization_actions
            self.environment.set_state(data, actions, _history(task))

    def start(self) -> Json:
        is_usual = not (self.task.initial_state or self.installation.variant)
        return {} if is_usual else self._state()

    def briefing(self) -> Json:
        has_all = not self.as_task and self.environment.user_tools
        users = self.environment.get_user_tools() if has_all else self.parts.user.tools
        tools = {"agent": self.parts.agent.tools, "user": users or []}
        return {
            "policy": self.environment.get_policy(),
            "prompts": {"agent": self.parts.agent.system_prompt, "user": self.parts.user.system_prompt},
            "tools": {side: [self._tool(side, t.openai_schema["function"]) for t in of] for side, of in tools.items()},
        }

    def unlisted(self, side: str) -> list[Json]:
        names: Json = getattr(self._toolkit(side), "get_discoverable_tools", dict)()
        return [self._tool(side, {"name": name, "parameters": {"type": "object"}}) for name in names]

    def call(self, by: str, tool: str, args: Json) -> Json:
        """`state` is null after a call that cannot write."""
        requestor = "user" if by == "user" else "assistant"
        call = import_module("tau2.data_model.message").ToolCall(id="1", name=tool, arguments=args, requestor=requestor)
        reply = self.environment.get_response(call)
        state = self._state() if self.may_write(by, tool) else None
        return {"output": reply.content or "", "error": bool(reply.error), "state": state}

    def may_write(self, side: str, name: str) -> bool:
        with suppress(Exception):  # an older toolkit cannot tell, and none knows of a name that was made up
            return bool(self._toolkit(side).tool_mutates_state(name))
        return self._kind(side, name) not in ("read", "think")

    def _toolkit(self, side: str) -> Any:
        return self.environment.user_tools if side == "user" else self.environment.tools

    def _kind(self, side: str, name: str) -> str:
        with suppress(Exception):
            if (kind := self._toolkit(side).tool_type(name).value) in _KINDS:
                return str(kind)
        return "generic"

    def _tool(self, side: str, function: Json) -> Json:
        return function | {"kind": self._kind(side, function["name"]), "writes": self.may_write(side, function["name"])}

    def _state(self) -> Json:
        """The records that differ from the domain's own database. Null marks one that was removed."""
        base, now, state = self.installation.data, _tables(self.environment), {}
        for table in base | now:
            old, new = base.get(table, {}), now.get(table, {})
            if changed := {key: new.get(key) for key in old | new if old.get(key) != new.get(key)}:
                state[table] = changed
        return state


def _parts_by_hand(environment: Any, task: Any) -> Any:
    """For versions before 1.0, which have no builder."""
    agent = import_module("tau2.agent.llm_agent").LLMAgent
    user = import_module("tau2.user.user_simulator").UserSimulator
    users_tools = None
    if environment.user_tools:
        users_tools = _call_with(environment.get_user_tools, include=getattr(task, "user_tools", None)) or None
    return SimpleNamespace(
        environment=environment,
        agent=agent(tools=environment.get_tools(), domain_policy=environment.get_policy(), llm=_NO_MODEL),
        user=user(tools=users_tools, instructions=str(task.user_scenario), llm=_NO_MODEL),
    )


def _tables(environment: Any) -> dict[str, Json]:
    """Both sides' databases as table, key and record. A field that is no table is a record of `agent` or `user`."""
    agents, users = (getattr(toolkit, "db", None) for toolkit in (environment.tools, environment.user_tools))
    tables: dict[str, Json] = {}
    for side, database in (("agent", agents), ("user", None if users is agents else users)):
        for name, value in (database.model_dump(mode="json") if database is not None else {}).items():
            if (records := _records(value)) is not None:
                tables[f"{side}_{name}" if name in tables else name] = records
            else:
                tables.setdefault(f"{side}_db", {})[name] = value if isinstance(value, dict) else {"value": value}
    return tables


def _records(value: Any) -> Json | None:
    """A list's records are keyed by their first field if that tells them apart, and else by position."""
    if isinstance(value, dict) and value.keys() == {"data", "notes"}:  # as banking wraps its tables
        value = value["data"]
    if isinstance(value, list) and all(isinstance(record, dict) for record in value):
        keyed = {str(next(iter(record.values()), "")): record for record in value}
        return keyed if len(keyed) == len(value) else {str(n): record for n, record in enumerate(value)}
    return value if isinstance(value, dict) and all(isinstance(record, dict) for record in value.values()) else None


def _parse_large_files_once() -> None:
    """tau2-bench reads its database's file four times an episode. Copying what it held is faster than parsing it."""
    parse = json.loads
    frozen = lru_cache(maxsize=4)(lambda text: marshal.dumps(parse(text)))

    def loads(s: Any, **options: Any) -> Any:
        is_plain = isinstance(s, str) and len(s) > _LARGE_TEXT and all(value is None for value in options.values())
        return marshal.loads(frozen(s)) if is_plain else parse(s, **options)

    json.loads = loads


def _history(task: Any) -> list[Any]:
    return list((task.initial_state and task.initial_state.message_history) or [])


def _call_with(function: Any, *args: Any, **offered: Any) -> Any:
    """Call it with those of the keyword arguments that it takes."""
    parameters = signature(function).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return function(*args, **{name: value for name, value in offered.items() if takes_any or name in parameters})


def _optional(module: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):  # it is there, but something that it needs is not
            raise
        return None


def _version() -> str:
    try:
        return version("tau2")
    except PackageNotFoundError:
        return "unknown"


def main() -> None:
    # Some of tau2's code prints, and its tools may start programs, so the protocol moves off the standard streams.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(os.path.realpath(__file__))]  # noqa: PTH120
    installation, writing = Installation(), threading.Lock()

    def answer(request: Json) -> None:
        try:
            result = getattr(installation, request["method"])(**request["arguments"])
            line = json.dumps({"id": request["id"], "result": result})
        except BaseException as error:
            traceback.print_exc()
            problem = str(error) if isinstance(error, Mismatch) else f"{type(error).__name__}: {error}"
            line = json.dumps({"id": request["id"], "error": problem})
        with writing:
            replies.write(line.encode() + b"\n")
            replies.flush()

    for line in requests:
        threading.Thread(target=answer, args=(json.loads(line),), daemon=True).start()


if __name__ == "__main__":
    main()
