"""From graded episodes to the results of a run, keeping no transcripts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from evaluator.grading.floor import do_nothing_floor
from evaluator.results.crashes import common_crash, crashed
from evaluator.results.metrics import Estimate, Latency, mean_score
from evaluator.results.odd_replies import OddReplies
from evaluator.results.recorded import AgreementCheck
from evaluator.results.records import EpisodeResult, Results, TaskResult
from evaluator.storage.saved import Graded, SavedRun
from servers.core.episode import NO_CALLS, NO_SANDBOX, Episode, Usage
from servers.core.suites.source import is_installed

_HIGHEST_K = 32
_HOW_IT_ENDED = {"id", "task_id", "ending", "problem"}
_WITHOUT_MODEL = {"reference", "noop", "replay", "scripted", "human", "dummy_user"}
"""Kinds of participant that are known to cost nothing."""


def results_of(run: SavedRun) -> Results:
    board = Scoreboard(run)
    for graded in run.graded():
        board.add(graded)
    return board.results()


def results_at(run: SavedRun) -> Results:
    """With the run's path as `out`, so that a comparison can name it."""
    return results_of(run).model_copy(update={"out": str(run.path)})


def no_judge(tasks: int) -> str:
    which = "1 task has" if tasks == 1 else f"{tasks:,} tasks have"
    return f"{which} natural-language assertions, which are left out without --judge MODEL"


class Scoreboard:
    def __init__(self, run: SavedRun) -> None:
        self._run = run
        self._agreement = AgreementCheck(run)
        self._episodes: list[EpisodeResult] = []
        self._usage = {"agent": Usage(), "user": Usage(), "judge": Usage()}
        self._unjudged_tasks: set[str] = set()
        self._left_out = self._without_calls = self._unseen = 0
        self._spent_on_errors = 0.0
        self._turn_seconds = defaultdict[str, list[float]](list)
        self._spent = defaultdict[str, Usage](Usage)
        """By task, on its graded episodes, like the times of the turns."""
        self._without_sandbox: Counter[str] = Counter()
        self._stress_hits: Counter[str] = Counter()
        self._odd_replies = OddReplies(run.header.options.agent if run.is_ours else None)
        self._only_crashes: list[Episode] | None = []
        """The crashes, without their transcripts. None once an episode has been played to another end."""

    def add(self, graded: Graded) -> EpisodeResult:
        self._episodes.append(result := EpisodeResult.of(graded))
        self._agreement.add(graded)
        if not _never_got_going(graded.episode):
            self._usage["agent"].add(graded.episode.agent_usage)
            self._unseen += _nothing_counted(graded.episode)
        self._usage["user"].add(graded.episode.user_usage)
        self._usage["judge"].add(graded.episode.judge_usage)
        if graded.episode.tool_usage.requests:
            self._usage.setdefault("tools", Usage()).add(graded.episode.tool_usage)
        if self._only_crashes is not None and crashed(graded.episode):
            self._only_crashes.append(Episode(**graded.episode.model_dump(include=_HOW_IT_ENDED)))
        elif result.ending != "infrastructure_error":
            self._only_crashes = None
        if result.reward is None:
            self._spent_on_errors += graded.episode.agent_usage.cost or 0
        else:
            self._turn_seconds[result.task_id] += _agents_turns(graded.episode)
            self._spent[result.task_id].add(graded.episode.agent_usage)
        if graded.task and graded.task.needs_judge and graded.episode.judgements is None:
            self._unjudged_tasks.add(graded.task.id)
        self._left_out += graded.verdict.unjudged
        if result.reward is not None or crashed(graded.episode):  # any other error says nothing of the agent
            self._without_calls += NO_CALLS in graded.episode.notes
        self._without_sandbox.update(note for note in graded.episode.notes if note.startswith(NO_SANDBOX))
        self._stress_hits.update(call.stress for call in graded.episode.calls if call.stress)
        self._odd_replies.add(graded.episode)
        return result

    def results(self) -> Results:
        run, header, episodes = self._run, self._run.header, self._in_order()
        if crash := common_crash(self._only_crashes or []):
            episodes = [replace(episode, reward=None, strict=None, partial_credit=None) for episode in episodes]
        tasks, usage = self._tasks(episodes), self._priced_usage()
        graded = [episode for episode in episodes if episode.reward is not None]
        passes, open_ = sum(task.passes for task in tasks), header.planned - len(graded)
        scored = [task for task in tasks if task.graded]
        ks = range(1, min(min((task.graded for task in scored), default=0), _HIGHEST_K) + 1)
        estimates, cost = _estimates(scored, ks), usage["agent"].cost
        cost = cost and max(0, cost - self._spent_on_errors)
        for task in scored:
            task.cost = None if cost is None else self._spent[task.id].cost
            task.turn_seconds = self._turn_seconds[task.id]
        return Results(
            recorded=self._agreement.result(),
            suite=header.suite,
            agent=header.options.agent,
            user=header.options.user,
            solo=header.source.solo,
            self_check=header.options.agent == "reference",
            stress=header.options.stress,
            stress_hits={kind: self._stress_hits[kind] for kind in header.options.stress_rates},
            sandboxed=header.sandboxed and not self._without_sandbox,
            planned=header.planned,
            graded=len(graded),
            errors=len(episodes) - len(graded),
            crash=crash,
            pass_hat_k={str(k): estimates[f"pass^{k}"].value for k in ks},
            pass_at_k={str(k): estimates[f"pass@{k}"].value for k in ks},
            estimates=estimates,
            bounds=(passes / header.planned, (passes + open_) / header.planned) if open_ > 0 else None,
            mean_reward=_mean([episode.reward for episode in graded]),
            mean_strict=_mean([episode.strict for episode in graded]),
            mean_partial_credit=_mean([episode.partial_credit for episode in graded]),
            floor=None
            if is_installed(header.source.server)
            else header.floor or do_nothing_floor(run.suite(), (run.tasks[task.id] for task in tasks if task.hash)),
            causes=dict(Counter(episode.cause for episode in graded if episode.cause).most_common()),
            user_failures=sum(
                not episode.reward and (bool(episode.simulator_faults) or episode.cause == "simulator_fault")
                for episode in graded
            ),
            flaky=[task.id for task in scored if 0 < task.passes < task.graded],
            endings=Counter(episode.ending for episode in episodes),
            usage=usage,
            cost_per_task=cost / len(graded) if cost is not None and graded else None,
            cost_per_pass=cost / passes if cost is not None and passes else None,
            latency=Latency.of(seconds for task in scored for seconds in task.turn_seconds),
            warnings=[*self._warnings(), *([f"every episode crashed, so there is no score: {crash}"] if crash else [])],
            tasks=tasks,
            episodes=episodes,
        )

    def _in_order(self) -> list[EpisodeResult]:
        """A run of ours by trial and task, whichever finished first. A foreign file keeps its own order."""
        if not self._run.is_ours:
            return self._episodes
        place = {task_id: n for n, task_id in enumerate(self._run.tasks)}
        return sorted(self._episodes, key=lambda episode: (episode.trial, place.get(episode.task_id, 0)))

    def _tasks(self, episodes: Sequence[EpisodeResult]) -> list[TaskResult]:
        """A run of ours knows what it set out to play. Of most foreign files, we know only what they hold."""
        run, played = self._run, Counter(episode.task_id for episode in episodes)
        knows_plan = run.is_ours or run.header.planned > played.total()
        planned = played | Counter(dict.fromkeys(run.tasks, run.header.options.num_trials if knows_plan else 0))
        tasks = {
            task.id: TaskResult(task.id, task.hash, task.tags or [], planned[task.id])
            for task in run.tasks.values()
            if planned[task.id]
        }
        for episode in episodes:
            task = tasks.setdefault(episode.task_id, TaskResult(episode.task_id, None, [], planned[episode.task_id]))
            task.graded += episode.reward is not None
            task.passes += episode.reward or 0
            task.strict_passes += episode.strict or 0
        return list(tasks.values())

    def _priced_usage(self) -> dict[str, Usage]:
        """A party that reaches its model by itself and reports nothing has an unknown cost, not none."""
        header, usage = self._run.header, dict(self._usage)
        specs = {"agent": header.options.agent, "user": None if header.source.solo else header.options.user}
        for party, spec in specs.items():
            if spec and spec.partition(":")[0] not in _WITHOUT_MODEL and usage[party] == Usage():
                usage[party] = Usage(cost=None)
        return usage

    def _warnings(self) -> Iterator[str]:
        yield from self._agreement.warnings()
        yield from self._run.header.warnings
        count = len(self._episodes)
        if self._left_out:
            yield no_judge(len(self._unjudged_tasks))
        if self._without_calls:
            yield f"{NO_CALLS} in {self._without_calls} of {count} episodes; can it see and use the tools?"
        if self._unseen and self._run.header.options.max_cost:
            yield f"--max-cost did not see what the agent spent on its own model in {self._unseen} of {count} episodes"
        for note, episodes in self._without_sandbox.items():
            yield f"in {episodes} of {count} episodes {note}, so it could read the answers"
        yield from self._odd_replies.warnings(count)
        if repeats := count - len({episode.id for episode in self._episodes}):
            yield f"an earlier id is used again by {repeats} of {count} conversations; each counts as a trial"


def _nothing_counted(episode: Episode) -> bool:
    """Whether it has an attached agent, of whose model requests none was seen or reported."""
    return episode.attached and episode.agent_usage == Usage(cost=None)


def _never_got_going(episode: Episode) -> bool:
    """An episode that ends before the agent has done anything does not make the cost of the whole run unknown."""
    acted = any(turn.by == "agent" and turn.last_message is not None for turn in episode.turn_times)
    return _nothing_counted(episode) and not acted


def _agents_turns(episode: Episode) -> Iterator[float]:
    """A turn in which it sent nothing counts only if it ran out of time, so that a quick crash is no quick answer."""
    for turn in episode.turn_times:
        if turn.by == "agent" and (turn.last_message is not None or episode.ending == "timeout"):
            yield turn.seconds


def _estimates(tasks: Sequence[TaskResult], ks: range) -> dict[str, Estimate]:
    estimates = {}
    for k in ks:
        estimates[f"pass^{k}"] = mean_score(task.tally().all_pass(k) for task in tasks)
        estimates[f"pass@{k}"] = mean_score(task.tally().any_passes(k) for task in tasks)
    if tasks:
        estimates["strict"] = mean_score(task.tally("strict").all_pass() for task in tasks)
    return estimates


def _mean(values: Sequence[float | None]) -> float | None:
    return fmean(value or 0 for value in values) if values else None
