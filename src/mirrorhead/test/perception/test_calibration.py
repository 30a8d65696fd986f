import numpy as np
import pytest

from mirrorhead.perception.calibration import MAX_LOOKS, GazeCalibration, Look, Looks

HEADS = np.radians([(yaw, pitch) for yaw in (-25, 0, 25) for pitch in (-12, 0, 12)])


def sight(head):
    return np.array([*head, 0, 0, 0, 1.0])


def true_gaze(head):
    return 1.55 * np.asarray(head) + (0.08, -0.05)


def looks_of(heads, probability=1.0):
    return [
        Look(sight=sight(h).tolist(), gaze=true_gaze(h).tolist(), probability=probability)
        for h in heads
    ]


def error_deg(looks):
    head = np.radians([18, 8])
    gaze, _ = GazeCalibration(Looks(looks=looks)).predict(sight(head))
    return np.degrees(np.linalg.norm(gaze - true_gaze(head)))


def test_looks_bring_the_gaze_to_the_truth():
    assert error_deg([]) > 10
    assert error_deg(looks_of(HEADS) * 3) < 3.5


def test_the_error_bars_grow_along_a_turn_and_shrink_with_looks():
    before, after = GazeCalibration(), GazeCalibration(Looks(looks=looks_of(HEADS) * 3))
    turned = sight([0.6, 0])
    assert before.predict(turned)[1][0] > before.predict(sight([0, 0]))[1][0]
    assert (after.predict(turned)[1] < before.predict(turned)[1]).all()
    assert after.gain_sd < before.gain_sd


def test_a_wrong_confirmation_does_no_harm():
    right = looks_of(HEADS, 0.95) * 2
    wrong = Look(sight=sight([0.4, 0.2]).tolist(), gaze=(-0.6, -0.3), probability=0.99)
    assert error_deg([*right, wrong]) == pytest.approx(error_deg(right), abs=0.2)


def test_a_users_looks_outlast_the_robots_own():
    looks = Looks(looks=looks_of(HEADS))
    for _ in range(MAX_LOOKS + 20):
        looks = looks.with_look(looks_of(HEADS[:1], 0.9)[0])
    assert len(looks.looks) == MAX_LOOKS
    assert looks.looks[:9] == looks_of(HEADS)
