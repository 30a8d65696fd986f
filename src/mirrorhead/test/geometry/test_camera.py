from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from mirrorhead.geometry import face_frame
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.facing import direction_from_facing

PLAIN = CameraModel.from_fov(640, 480, np.radians(70))
LENSES = [
    PLAIN,
    replace(PLAIN, distortion=(-0.25, 0.08, 0.001, -0.002, 0.0)),
    replace(PLAIN, distortion=(0.02, -0.01, 0.0, 0.0), fisheye=True),
]
angles = st.tuples(st.floats(-3, 3), st.floats(-1.4, 1.4), st.floats(-3, 3)).map(np.array)


def test_left_and_up_are_towards_the_first_pixel():
    half = np.tan(np.radians(35))
    assert PLAIN.project(np.array([1, half, 0.75 * half])) == pytest.approx([-0.5, -0.5])


@pytest.mark.parametrize("camera", LENSES)
@given(st.floats(0, 639), st.floats(0, 479))
def test_rays_project_back_to_their_pixels(camera, x, y):
    assert camera.project(camera.rays(np.array([x, y]))) == pytest.approx([x, y], abs=0.01)


def test_a_resized_camera_keeps_its_field_of_view():
    assert PLAIN.resized(320, 240) == CameraModel.from_fov(320, 240, np.radians(70))


@given(angles)
def test_the_forms_of_a_face_frame_agree(facing):
    rotation, quaternion = (
        face_frame.rotation_from_facing(facing),
        face_frame.quaternion_from_facing(facing),
    )
    assert rotation[:, 0] == pytest.approx(direction_from_facing(facing))
    assert Rotation.from_quat(quaternion).as_matrix() == pytest.approx(rotation, abs=1e-9)
    assert face_frame.facing_from_rotation(rotation) == pytest.approx(facing, abs=1e-9)
    assert face_frame.facing_from_quaternion(*quaternion) == pytest.approx(facing, abs=1e-9)


@given(angles)
def test_turn_axes_match_finite_differences(facing):
    start = face_frame.rotation_from_facing(facing)
    turns = [face_frame.rotation_from_facing(facing + step) @ start.T for step in 1e-6 * np.eye(3)]
    measured = Rotation.from_matrix(turns).as_rotvec().T / 1e-6
    assert face_frame.turn_axes(facing) == pytest.approx(measured, abs=1e-5)
