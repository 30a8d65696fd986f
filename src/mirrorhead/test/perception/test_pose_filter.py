import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.perception.likelihood import GaussianLikelihood, SurfaceLikelihood
from mirrorhead.perception.pose_filter import PoseFilter


def filtered(poses_deg, sd_deg=0.3):
    first, *rest = (GaussianLikelihood(p, np.radians([sd_deg] * 2)) for p in np.radians(poses_deg))
    grid = PoseFilter(first, 0.0)
    modes = [grid.mode]
    for frame, likelihood in enumerate(rest, 1):
        grid.update(likelihood, frame / 30)
        modes.append(grid.mode)
    return np.degrees(modes)


@given(st.floats(-1.5, 1.5), st.floats(-1, 1), st.floats(0.01, 0.3))
def test_a_first_posterior_is_the_likelihood(yaw, pitch, sd):
    grid = PoseFilter(GaussianLikelihood(np.array([yaw, pitch]), np.array([sd, sd])), 0.0)
    assert grid.mode == pytest.approx([yaw, pitch], abs=1e-6)
    assert np.sqrt(grid.covariance.diagonal()) == pytest.approx([sd, sd], rel=0.1)


def test_it_is_steady_at_rest():
    noisy = np.random.default_rng(0).normal((20, -10), 0.3, (200, 2))
    assert np.diff(filtered(noisy), axis=0).std() < 0.5 * np.diff(noisy, axis=0).std()


def test_it_keeps_up_with_a_fast_turn():
    phase = np.clip((np.arange(40) - 10) / 15, 0, 1)
    turn = np.outer(phase**3 * (10 - 15 * phase + 6 * phase**2), (70, 20))
    assert np.abs(filtered(turn) - turn).max() < 1.5


def test_one_bad_frame_is_ignored_but_a_lasting_change_is_not():
    poses = np.zeros((30, 2))
    poses[10], poses[20:] = (50, 20), (-50, 0)
    modes = filtered(poses)
    assert np.abs(modes[:20]).max() < 0.5
    assert np.abs(modes[23:] - (-50, 0)).max() < 2


def test_two_peaks_give_a_wide_posterior():
    values = np.zeros((33, 33))
    values[15:18, 15:18], values[15:18, 3:6] = 1.0, 0.8
    grid = PoseFilter(SurfaceLikelihood(np.array([0.8, 0.0]), values), 0.0)
    assert grid.mode == pytest.approx([0.8, 0.0], abs=0.1)
    assert np.degrees(np.sqrt(grid.covariance[0, 0])) > 30
