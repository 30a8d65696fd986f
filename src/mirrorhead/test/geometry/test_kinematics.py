import numpy as np
import pytest

from mirrorhead.geometry.kinematics import HeadKinematics, Pose
from mirrorhead.geometry.rotations import angle_between, rotation_from_angles


def test_pan_is_left_and_tilt_is_down():
    camera = Pose(np.array([0, 0, 0.05]), np.eye(3))
    pose = HeadKinematics(tilt_axis_height_m=0.1, camera=camera).camera_pose(np.pi / 2, np.pi / 6)
    assert pose.rotation[:, 0] == pytest.approx([0, np.sqrt(0.75), -0.5])
    assert pose.position == pytest.approx([0, 0.025, 0.1 + 0.05 * np.sqrt(0.75)])


@pytest.mark.parametrize("on_head", [True, False])
def test_aiming_puts_the_point_on_the_axis_whatever_the_mount(on_head):
    rng = np.random.default_rng(0)
    for _ in range(200):
        mount = Pose(rng.uniform(-0.06, 0.06, 3), rotation_from_angles(*rng.uniform(-0.2, 0.2, 3)))
        head = HeadKinematics(tilt_axis_height_m=0.12, camera=mount, camera_on_head=on_head)
        direction = rotation_from_angles(rng.uniform(-3, 3), rng.uniform(-0.8, 0.8))[:, 0]
        point = rng.uniform(0.3, 3) * direction
        axis = head.gaze_pose(*head.aim_at(point))
        assert angle_between(axis.rotation[:, 0], point - axis.position) < 1e-7
