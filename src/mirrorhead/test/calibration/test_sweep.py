import math
from dataclasses import replace

import numpy as np
import pytest

from mirrorhead.calibration.board import corner_points
from mirrorhead.calibration.head_fit import View
from mirrorhead.calibration.sweep import calibrate_on_head
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.camera_file import CameraFile
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.geometry.rotations import rotation_from_angles
from mirrorhead.heads.description import HeadDescription

TRUE_MOUNT = Pose(np.array([0.03, -0.01, 0.06]), rotation_from_angles(*np.radians([4, -3, 2])))


@pytest.fixture
def sweep(config, webcam):
    """A head that believes in a centred 70-degree camera."""
    described = HeadDescription.load(config / "heads/gazebo.yaml")
    truth, rng = replace(described.kinematics, camera=TRUE_MOUNT), np.random.default_rng(0)

    def run(board_at=(0.6, 0.05, 0.12), signs=(1, 1), slip_deg=0.0, shake_m=0.0, head=described):
        def look(joints):
            assert [head.pan.clamp(joints[0]), head.tilt.clamp(joints[1])] == joints.tolist()
            board = Pose(rng.normal(board_at, shake_m), rotation_from_angles(0.1, 0.2))
            camera = truth.camera_pose(*rng.normal(joints * signs, math.radians(slip_deg)))
            ahead = camera.from_parent(board.to_parent(corner_points()))
            pixels = webcam.project(ahead)
            seen = (ahead[:, 0] > 0).all() and ((pixels > 8) & (pixels < (632, 472))).all()
            return View(joints, rng.normal(pixels, 0.2)) if seen else None

        return calibrate_on_head(look, head, head.cameras.left, (640, 480), corner_points())

    run.head = described
    return run


@pytest.mark.parametrize(("slip_deg", "tolerance_deg"), [(0, 0.5), (0.5, 0.8)])
def test_every_pixel_points_the_right_way_afterwards(sweep, webcam, slip_deg, tolerance_deg):
    found = sweep(slip_deg=slip_deg)
    pixels = np.dstack(np.meshgrid(np.linspace(60, 580, 7), np.linspace(50, 430, 5)))
    rays = found.lens.rays(pixels) @ found.mount.rotation.T
    errors = np.linalg.norm(rays - webcam.rays(pixels) @ TRUE_MOUNT.rotation.T, axis=-1)
    assert math.degrees(errors.max()) < tolerance_deg
    assert found.mount.position == pytest.approx(TRUE_MOUNT.position, abs=0.01)


def test_a_board_to_one_side_is_searched_for(sweep, webcam):
    assert sweep(board_at=(0.45, 0.38, 0.1)).lens.fx == pytest.approx(webcam.fx, rel=0.01)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"board_at": (-0.6, 0, 0.1)}, "board was not found"),
        ({"signs": (-1, 1)}, "does not move as the joints say"),
        ({"signs": (1, -1)}, "does not move as the joints say"),
        ({"signs": (-1, -1)}, "does not move as the joints say"),
        ({"signs": (1.3, 1.3)}, "does not move as the joints say"),
        ({"shake_m": 0.03}, "stood still|flat and still"),
    ],
)
def test_a_doubtful_result_is_refused(sweep, fault, cause):
    with pytest.raises(MirrorheadError, match=cause):
        sweep(**fault)


def test_narrow_limits_are_kept_and_named(sweep):
    tilt = sweep.head.tilt.model_copy(update={"min_deg": -3, "max_deg": 3})
    with pytest.raises(MirrorheadError, match="could hardly turn"):
        sweep(head=sweep.head.model_copy(update={"tilt": tilt}))


def test_saving_keeps_the_comments_and_every_old_file(sweep, config, tmp_path):
    original, path = (config / "heads/gazebo.yaml").read_text(), tmp_path / "desk.yaml"
    path.write_text(original)
    found = sweep()
    found.save(path, "left")
    found.save(path, "left")
    mount = HeadDescription.load(path).cameras.left
    assert mount.pose.rotation == pytest.approx(TRUE_MOUNT.rotation, abs=0.005)
    assert CameraFile.load(tmp_path / mount.camera_info).lens.fx == pytest.approx(found.lens.fx)
    assert path.read_text().splitlines()[:-1] == original.splitlines()[:-1]
    assert (tmp_path / "desk.yaml.1.bak").read_text() == original
