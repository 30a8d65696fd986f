import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from mirrorhead.attention import turns
from mirrorhead.attention.turn_intent import MAX_GUESSES, Expectations, TurnIntent
from mirrorhead.attention.turns import Turns, minimum_jerk

ENDS = Expectations(np.array([[0.6, 0.2], [0.0, 0.0]]), np.array([np.eye(2) * 0.003] * 2))
PRIOR = {"cup": 0.4, "robot": 0.4, "elsewhere": 0.2}


def test_each_filter_gives_the_likelihood_of_the_whole_gaussian():
    rng = np.random.default_rng(0)
    times, angles, variance = np.sort(rng.uniform(0, 1, 12)), rng.normal(0, 0.05, (12, 2)), 1e-3
    guesses, _ = Turns.at_first_sight(0.0)
    total = sum(guesses.update(t, a, variance) for t, a in zip(times, angles, strict=True))
    for guess in (0, 17, -1):
        s = minimum_jerk((times - guesses.onsets_s[guess]) / guesses.durations_s[guess])
        path = turns.END_SD_RAD**2 * (np.outer(s, s) + np.outer(1 - s, 1 - s))
        sway = turns.SWAY_SD_RAD**2 * np.exp(-abs(times - times[:, None]) / turns.SWAY_TIME_S)
        whole = multivariate_normal(cov=path + sway + variance * np.eye(12)).logpdf(angles.T).sum()
        assert total[guess] - 12 * np.log(2 * np.pi) == pytest.approx(whole)


@pytest.mark.parametrize("rate_hz", [10, 30, 60])
def test_knows_where_a_turn_ends_two_thirds_into_it(rate_hz):
    intent = TurnIntent(PRIOR, -1.0)
    for time_s in np.arange(-1, 0.55, 1 / rate_hz):
        intent.update(time_s, ENDS.means[0] * minimum_jerk(time_s / 0.8), 2e-4, ENDS)
    assert intent.filter.probabilities["cup"] > 0.9
    assert intent.shares[:, 0] @ intent.turns.ends == pytest.approx(ENDS.means[0], abs=0.04)


@given(st.lists(st.tuples(st.floats(0, 0.4), st.floats(-3, 3), st.floats(-3, 3)), max_size=30))
def test_any_stream_leaves_a_distribution_and_a_bounded_bank(frames):
    intent, time_s = TurnIntent(PRIOR, 0.0), 0.0
    for elapsed_s, *angles in frames:
        time_s += elapsed_s
        intent.update(time_s, np.array(angles), 2e-4, ENDS)
    assert intent.filter.posterior.sum() == pytest.approx(1)
    assert intent.shares.sum(axis=0) == pytest.approx(1)
    assert len(intent.shares) <= MAX_GUESSES
