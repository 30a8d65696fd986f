import math

import pytest

from mirrorhead.geometry.joint_history import JointHistory


@pytest.fixture
def history():
    joints = JointHistory()
    for time_s in (10.0, 10.1, 10.2):
        joints.add(time_s, [2 * (time_s - 10), 0.5])
    return joints


@pytest.mark.parametrize("time_s", [10.0, 10.03, 10.2, 10.35])
def test_it_interpolates_and_extrapolates(history, time_s):
    assert history.at(time_s).angles == pytest.approx([2 * (time_s - 10), 0.5])
    assert history.at(time_s).velocities == pytest.approx([2, 0])


def test_it_does_not_guess_far_from_a_sample(history):
    assert history.at(10.36) is history.at(9.8) is JointHistory().at(0) is None


def test_late_and_broken_samples_are_dropped(history):
    history.add(10.15, [9, 9])
    history.add(10.3, [math.nan, 0])
    assert history.at(10.3).angles == pytest.approx([0.6, 0.5])


def test_a_clock_may_start_again(history):
    history.add(1.0, [0.1, 0.2])
    assert history.at(1.05).angles == pytest.approx([0.1, 0.2])
    assert history.at(10.1) is None
