from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.perception.mesh import mean_face
from mirrorhead.perception.rep155 import cropped_face, looked_at, standard_landmarks


def test_landmarks_are_in_dlibs_order():
    # The mean face from the front, where the person's left is on the right of the image.
    x, y, confidence = standard_landmarks(500 + 3000 * mean_face()[:, 1:] * (1, -1), 1000, 1000).T
    for rightwards in (range(2, 15), range(17, 27), range(31, 36), range(48, 55), (36, 68, 39, 42)):
        assert (np.diff(x[list(rightwards)]) > 0).all()
    assert (np.diff(y[[19, 27, 28, 29, 30, 33, 51, 62, 66, 57, 8]]) > 0).all()
    mirrored = [
        (0, 16),
        (4, 12),
        (7, 9),
        (19, 24),
        (37, 44),
        (41, 46),
        (59, 55),
        (67, 65),
        (68, 69),
    ]
    for right, left in mirrored:
        assert (x[right], y[right]) == pytest.approx((1 - x[left], y[left]), abs=0.005)
    assert confidence.tolist() == [1] * 68 + [0, 0]


def test_a_landmark_outside_the_image_has_no_confidence():
    assert standard_landmarks(np.tile([-5.0, 50.0], (468, 1)), 100, 100)[0].tolist() == [0, 0.5, 0]


def test_a_crop_keeps_its_shape_and_is_padded():
    crop = cropped_face(np.full((100, 100, 3), 9, np.uint8), np.array([-30, 0, 20, 40]), 128, 128)
    assert crop[64, :, 0].tolist() == [0] * 32 + [9] * 64 + [0] * 32


@given(st.lists(st.floats(width=32), min_size=4, max_size=4))
def test_any_box_gives_a_crop(box):
    assert cropped_face(np.ones((48, 64, 3), np.uint8), np.array(box), 20, 30).shape == (30, 20, 3)


@pytest.mark.parametrize(
    ("yaw", "eyes_open", "expected"),
    [(0.0, 1.0, "robot"), (0.09, 1.0, "ada"), (0.3, 1.0, None), (0.0, 0.1, None)],
)
def test_looked_at(yaw, eyes_open, expected):
    head = SimpleNamespace(position=np.eye(3)[0], gaze=np.array([yaw, 0.0]), eyes_open=eyes_open)
    others = {"robot": np.zeros(3), "ada": np.array([0.0, -0.1, 0.0])}
    assert looked_at(head, others, 0.17) == expected
