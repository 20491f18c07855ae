"""Results in words. The terminal, the HTML report and the Markdown summary all say the same."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from evaluator.results.metrics import Estimate, Latency
from evaluator.results.records import Comparison, EpisodeResult, Results, Side
from evaluator.results.trial_noise import p_label
from servers.core.episode import Usage

Quote = Callable[[str], str]
"""Makes a name that is not ours, such as a task's or an agent's, safe where it is shown."""

UNDECIDED = "some episodes have no verdict, so the gate cannot pass; play them with --resume"

_ENOUGH_TRIALS = 3
_MOST_IDS = 12
_KS_SHOWN = (2, 3, 4, 8, 16, 32)


def title(results: Results, quote: Quote = str) -> str:
    suite = results.suite
    name = " ".join(filter(None, [suite.name, suite.version, suite.variant]))
    user = "no user" if results.solo else f"user {quote(str(results.user))}"
    return (
        f"{quote(suite.domain)}, suite {quote(name)} "
        f"(hash {quote(suite.hash)}, wording: {quote(suite.wording_label)}); "
        f"agent {quote(str(results.agent))}, {user}"
    )


def headline(results: Results) -> str:
    """With episodes that have no verdict there is no score, only its bounds."""
    if results.crash:
        return "No score: every episode crashed"
    passed = f"{sum(task.passes for task in results.tasks):,} of {results.planned:,} passed"
    if results.bounds:
        missing = results.planned - results.graded - results.errors
        gaps = [counted(results.errors, "error")] * bool(results.errors) + [f"{missing:,} not run"] * bool(missing)
        low, high = results.bounds
        text = f"{passed}, {', '.join(gaps)}: the score lies between {low:.1%} and {high:.1%}"
    else:
        text = f"{passed}: pass^1 {_with_interval(results.estimates['pass^1'], '95% interval ')}"
    text += _under(results.stress)
    if results.user_failures:
        text += f"; {results.user_failures:,} failed after a fault of the simulated user"
    return text + ("; a self-check, not a score" if results.self_check else "")


def facts(results: Results, quote: Quote = str) -> dict[str, str]:
    """What stands under the headline, by label."""
    episodes = results.episodes
    found = {
        **({"crash": quote(results.crash)} if results.crash else {**_scores(results), "floor": _floor(results)}),
        "calls hit": _ranked(results.stress_hits, quote),
        "causes": _ranked(results.causes, quote),
        "flaky": _ids(results.flaky, quote),
        "conduct": _kinds((episode.conduct for episode in episodes), quote),
        "user faults": _kinds((episode.simulator_faults for episode in episodes), quote),
        "agent cost": _costs(results.cost_per_task, results.cost_per_pass),
        "latency": latency(results.latency),
        **{f"{role} tokens": _tokens(usage) for role, usage in results.usage.items()},
    }
    return {label: text for label, text in found.items() if text}


def caveats(results: Results) -> Iterator[str]:
    """How far the score can be trusted."""
    if results.bounds and results.out:
        yield "To play the episodes that have no verdict, repeat the command with --resume and this folder as --out."
    if results.stress:
        yield "The tools were under stress. To see what that cost, `evaluator compare` this run with one that had none."
    if results.user == "scripted" and not results.solo:
        yield "The user was scripted, so the score is not comparable with an LLM user's."
    if results.suite.official and not results.solo and (count := results.endings.get("agent_stop")):
        yield f"{counted(count, 'episode')} ended with agent_stop: the agent hung up, which tau2-bench does not allow."
    if 0 < (trials := max((task.planned for task in results.tasks), default=0)) < _ENOUGH_TRIALS:
        yield f"Each task had {counted(trials, 'trial')}. For a score that you will quote, use three (--num-trials 3)."


def failures(results: Results) -> list[EpisodeResult]:
    """The episodes that do not pass both verdicts, with those that fail `strict` alone last."""
    return sorted((e for e in results.episodes if not e.passed_both), key=lambda episode: episode.reward == 1)


def outcome(episode: EpisodeResult) -> str:
    if episode.reward is None:
        return "error"
    if episode.reward == episode.strict:
        return "passed" if episode.reward else "failed"
    return "passed, but fails strict" if episode.reward else "failed, but passes strict"


def heading(episode: EpisodeResult) -> str:
    cause = f" ({words(episode.cause)})" if episode.cause else ""
    return f"task {episode.task_id}, trial {episode.trial}: {outcome(episode)}{cause}"


def findings(episode: EpisodeResult) -> list[str]:
    """All that the verdict has to say, line by line."""
    wrong_call = episode.first_wrong_call
    lines = [
        *(episode.explanation or "").splitlines(),
        *([f"the first wrong call is tool call number {wrong_call + 1}"] if wrong_call is not None else []),
        *(episode.reason or "").splitlines(),
        *(f"strict differs: {line}" for line in episode.disagreement),
        *(f"conduct: {line}" for line in episode.conduct),
        *(f"user fault: {line}" for line in episode.simulator_faults),
    ]
    return list(dict.fromkeys(lines))


def comparison_title(comparison: Comparison, quote: Quote = str) -> str:
    a, b = (f"{quote(str(side.path))} ({side.name})" for side in (comparison.a, comparison.b))
    return f"{b} against {a}"


def comparison_headline(comparison: Comparison) -> str:
    a, b = comparison.a.name, comparison.b.name
    than = "" if (a, b) == ("A", "B") else f" than {a}"
    if comparison.verdict != "no_clear_difference":
        verdict = f"{b} is {comparison.verdict}{than}"
    else:
        verdict = f"{b} is worse{than} on these tasks" if comparison.regressed else "No clear difference"
    low, high = (f"{end * 100:+.1f}" for end in comparison.interval)
    if comparison.ungraded or comparison.difference is None:
        ungraded = counted(comparison.ungraded, "episode")
        return f"{verdict}: with {ungraded} ungraded, the 95% interval runs from {low} to {high} points"
    return f"{verdict}: {comparison.difference * 100:+.1f} points (95% interval {low} to {high})"


def comparison_facts(comparison: Comparison, quote: Quote = str) -> dict[str, str]:
    def side(run: Side) -> str:
        score = "" if run.score is None or comparison.ungraded else f"{run.score:.1%} by {comparison.score}; "
        speed = f"; latency {latency(run.latency)}" if run.latency else ""
        agent = quote(str(run.agent)) + _under(run.stress)
        return f"{score}agent {agent}; cost {_costs(run.cost_per_task, run.cost_per_pass)}{speed}"

    left_out = f"; {comparison.left_out:,} others left out" if comparison.left_out else ""
    noise = f"the loss on these tasks is {'beyond' if comparison.regressed else 'within'} trial noise"
    has_loss = comparison.regressed or (comparison.difference or 0) < 0
    return {
        comparison.a.name: side(comparison.a),
        comparison.b.name: side(comparison.b),
        **_stress_cost(comparison),
        "paired": counted(comparison.tasks, "task") + left_out,
        "fixed": _ids(comparison.fixed, quote) or "none",
        "broken": _ids(comparison.broken, quote) or "none",
        **({"noise": f"{noise} ({p_label(comparison.p_value)})"} if has_loss else {}),
    }


def _under(stress: Sequence[str]) -> str:
    return f"; under stress ({' '.join(stress)})" if stress else ""


def _stress_cost(comparison: Comparison) -> dict[str, str]:
    if comparison.stress_cost is None or comparison.ungraded:
        return {}
    causes = _ranked(comparison.a.stress_causes or comparison.b.stress_causes, str) or "none"
    return {"stress cost": f"{comparison.stress_cost * 100:.1f} points; failures traced to it: {causes}"}


def latency(found: Latency | None) -> str:
    if found is None:
        return ""
    return f"median {duration(found.median)}, p95 {duration(found.p95)} over {counted(found.turns, 'turn')}"


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return "under 1 ms"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


def further_ks(highest: int) -> list[int]:
    """The k for which pass^k is shown, after pass^1."""
    return [k for k in range(2, highest + 1) if k in _KS_SHOWN or k == highest]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def words(name: str) -> str:
    return name.replace("_", " ")


def _scores(results: Results) -> dict[str, str]:
    differ = sum(episode.reward != episode.strict for episode in results.episodes)
    differs = f"; differs from reward in {counted(differ, 'episode')}" if differ else ""
    if results.bounds:
        return {"strict": f"{sum(task.strict_passes for task in results.tasks):,} passed{differs}"}
    scores = {"strict": _with_interval(results.estimates["strict"]) + differs}
    for k in further_ks(len(results.pass_hat_k)):
        every, some = (_with_interval(results.estimates[f"pass{sign}{k}"]) for sign in "^@")
        scores[f"pass^{k}"] = f"{every}; pass@{k} {some}"
    return scores


def _with_interval(estimate: Estimate, label: str = "") -> str:
    return f"{estimate.value:.1%} ({label}{estimate.low:.1%} to {estimate.high:.1%})"


def _floor(results: Results) -> str:
    if (floor := results.floor) is None:
        return ""
    unjudged = f"; a judge might fail {floor.unjudged:,} of its passes" if floor.unjudged else ""
    return f"{floor.reward:.1%} for doing nothing on these tasks (strict {floor.strict:.1%}){unjudged}"


def _ranked(counts: Mapping[str, int], quote: Quote) -> str:
    return ", ".join(f"{quote(words(name))} {count:,}" for name, count in counts.items())


def _kinds(lines_of_episodes: Iterable[Sequence[str]], quote: Quote) -> str:
    """In how many episodes each kind of `kind: detail` line stands."""
    kinds = (dict.fromkeys(line.partition(":")[0] for line in lines) for lines in lines_of_episodes)
    return _ranked(dict(Counter(kind for found in kinds for kind in found).most_common()), quote)


def _ids(ids: Sequence[str], quote: Quote) -> str:
    listed = ", ".join(map(quote, ids[:_MOST_IDS])) + (", ..." if len(ids) > _MOST_IDS else "")
    return f"{counted(len(ids), 'task')}: {listed}" if ids else ""


def _costs(per_task: float | None, per_pass: float | None) -> str:
    if per_task is None:
        return "unknown"
    return f"{dollars(per_task)} per task, " + ("no pass" if per_pass is None else f"{dollars(per_pass)} per pass")


def _tokens(usage: Usage) -> str:
    if not (usage.input_tokens or usage.output_tokens or usage.cost):
        return ""
    cost = "cost unknown" if usage.cost is None else dollars(usage.cost)
    counts = f"{usage.input_tokens:,} in, {usage.output_tokens:,} out" if usage.input_tokens else "not counted"
    return f"{counts}; {cost}"


def dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return "under $0.0001"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"
