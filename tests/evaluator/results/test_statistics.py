from itertools import combinations
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.results.metrics import Tally, mean_difference, mean_score

TASKS, REPEATS = 50, 1000


def chances(rng, mean, spread):
    """Each task's own pass rate, from a beta distribution. With a small `spread`, tasks are all easy or hard."""
    return [rng.betavariate(mean * spread, (1 - mean) * spread) for _ in range(TASKS)]


def played(rng, chance, trials):
    return Tally(sum(rng.random() < chance for _ in range(trials)), trials)


def coverage(mean, spread, trials, score, truth):
    rng = Random(1)
    estimates = (
        mean_score(score(played(rng, chance, trials)) for chance in chances(rng, mean, spread)) for _ in range(REPEATS)
    )
    return fmean(estimate.low <= truth <= estimate.high for estimate in estimates)


def called_different(mean, spread, trials, gain=0.0):
    rng = Random(1)

    def once():
        estimate = mean_difference(
            played(rng, chance + gain, trials).all_pass() - played(rng, chance, trials).all_pass()
            for chance in chances(rng, mean, spread)
        )
        return not estimate.low <= 0 <= estimate.high

    return fmean(once() for _ in range(REPEATS))


@pytest.mark.parametrize("mean", [0.01, 0.05, 0.3, 0.5, 0.8, 0.99])
@pytest.mark.parametrize(("trials", "spread"), [(1, 1), (4, 0.3), (4, 20)])
@pytest.mark.slow
def test_the_interval_covers_the_true_score_about_95_times_in_100(mean, trials, spread):
    most = 0.98 if 0.1 < mean < 0.9 else 1
    assert 0.925 <= coverage(mean, spread, trials, Tally.all_pass, mean) <= most


@pytest.mark.parametrize("mean", [0.05, 0.5, 0.95])
@pytest.mark.slow
def test_the_intervals_of_pass_hat_k_and_pass_at_k_cover_too(mean):
    def twice(share):  # the second moment of a beta distribution of spread 1
        return share * (share + 1) / 2

    assert coverage(mean, 1, 4, lambda tally: tally.all_pass(2), twice(mean)) >= 0.925
    assert coverage(mean, 1, 4, lambda tally: tally.any_passes(2), 1 - twice(1 - mean)) >= 0.925


@pytest.mark.parametrize("mean", [0.03, 0.5, 0.8])
@pytest.mark.parametrize(("trials", "spread"), [(1, 1), (1, 20), (4, 1), (4, 20)])
@pytest.mark.slow
def test_equal_agents_are_called_different_about_5_times_in_100_at_most(mean, trials, spread):
    assert called_different(mean, spread, trials) <= 0.06


@pytest.mark.slow
def test_an_agent_that_is_15_points_better_is_mostly_found_out_with_four_trials():
    assert called_different(0.5, 5, 4, gain=0.15) > 0.75


def test_with_one_trial_the_interval_is_agresti_and_coulls():
    estimate = mean_score([1] * 41 + [0] * 9)
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx((0.82, 0.6897, 0.9046), abs=1e-4)


@given(st.lists(st.booleans(), min_size=1, max_size=7), st.data())
def test_pass_hat_k_and_pass_at_k_are_the_shares_among_all_draws_of_k_trials(trials, data):
    k = data.draw(st.integers(1, len(trials)))
    tally, draws = Tally(sum(trials), len(trials)), list(combinations(trials, k))
    assert tally.all_pass(k) == pytest.approx(fmean(map(all, draws)))
    assert tally.any_passes(k) == pytest.approx(fmean(map(any, draws)))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=60))
def test_an_interval_holds_its_value_and_stays_on_the_scale(scores):
    score, difference = mean_score(scores), mean_difference(2 * score - 1 for score in scores)
    assert 0 <= score.low <= score.value <= score.high <= 1
    assert -1 <= difference.low <= difference.value <= difference.high <= 1
    assert score.low < score.high
