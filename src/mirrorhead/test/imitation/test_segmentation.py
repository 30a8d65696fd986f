import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.segmentation import find_rests

LOOKS = np.array([[0, 0], [30, 10], [-25, 20], [30, 10], [15, 10], [0, 0]])


def demonstration(seed, rate=30, noise=0.7):
    times = np.arange(0, 1.7 * len(LOOKS) - 0.7, 1 / rate)
    index = (times // 1.7).astype(int)
    x = np.clip((times % 1.7 - 1) / 0.7, 0, 1)[:, None]
    turn = LOOKS[np.minimum(index + 1, len(LOOKS) - 1)] - LOOKS[index]
    angles = LOOKS[index] + turn * (10 * x**3 - 15 * x**4 + 6 * x**5)
    return times, angles + np.random.default_rng(seed).normal(0, noise, angles.shape)


@given(st.integers(0, 999), st.sampled_from([10, 30, 60]))
def test_looks_come_back_in_order_despite_wild_and_missing_samples(seed, rate):
    times, angles = demonstration(seed, rate)
    angles[seed % 7 + 3 :: 23] += 40
    angles[seed % 5 :: 17] = np.nan
    rests = find_rests(times, angles, radius=3)
    assert np.array([rest.position for rest in rests]) == pytest.approx(LOOKS, abs=1.5)
    assert rests[1].start_s == pytest.approx(1.6, abs=0.3)


def test_steady_movement_has_no_rest_even_across_a_gap():
    times = np.arange(90) / 30
    assert find_rests(times + (times > 1) * 5, 20 * times, radius=2) == []


def test_a_quick_glance_away_separates_two_rests_in_one_place():
    angles = np.concatenate([np.zeros(30), [10, 20, 20, 10], np.zeros(30)])
    assert len(find_rests(np.arange(64) / 30, angles, radius=3)) == 2


def test_nothing_gives_nothing_and_disorder_is_refused():
    assert find_rests([], np.empty((0, 2)), radius=1) == []
    with pytest.raises(MirrorheadError, match="rising order"):
        find_rests([1, 0], [0, 0], radius=1)
