"""The results of a run, for a person at a terminal."""

from rich.text import Text

from evaluator.results import EpisodeResult, Results
from evaluator.terminal import console, plain
from servers.core.episode import Usage


def print_summary(results: Results) -> None:
    out = console()
    for episode in results.episodes:
        if episode.reward != 1:
            out.print(_failure(episode))
    suite = results.suite
    out.print(
        plain(
            f"{suite.domain}, {suite.name} {suite.version} ({suite.hash}); agent {results.agent}, user {results.user}"
        )
    )
    out.print(Text(_headline(results), style="bold"))
    for role, usage in results.usage.items():
        if usage.requests:
            out.print(f"{role}: {_usage(usage)}")
    if results.out:
        out.print(plain(f"saved in {results.out}"))


def _failure(episode: EpisodeResult) -> Text:
    label = "error" if episode.reward is None else "failed"
    reason = plain(episode.reason or "").replace("\n", "\n  ")
    return Text.assemble((label, "red"), plain(f" task {episode.task_id}, trial {episode.trial}"), f"\n  {reason}")


def _headline(results: Results) -> str:
    passed = sum(episode.reward == 1 for episode in results.episodes)
    if results.bounds:
        low, high = results.bounds
        return f"between {low:.1%} and {high:.1%}: {passed} of {results.planned} passed, {results.errors} errors"
    scores = "  ".join(f"pass^{k} {value:.3f}" for k, value in results.pass_hat_k.items())
    return f"{passed} of {results.planned} passed  {scores}" + (
        "  (self-check, not a score)" if results.self_check else ""
    )


def _usage(usage: Usage) -> str:
    cost = "cost unknown" if usage.cost is None else f"${usage.cost:.4f}"
    return f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {cost}"
