import math

import numpy as np
import pytest

from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import Target
from mirrorhead.calibration import targets
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.geometry.rotations import rotation_from_angles
from mirrorhead.heads.description import HeadDescription


def sight(yaw_deg, pitch_deg):
    return Pose(np.array([0, 0, 0.2]), rotation_from_angles(*np.radians([yaw_deg, pitch_deg])))


def test_a_line_of_sight_meets_a_table_or_a_shelf():
    assert targets.point_on_surface(sight(90, 45), 0.0) == pytest.approx([0, 0.2, 0])
    assert targets.point_on_surface(sight(0, -45), 0.5) == pytest.approx([0.3, 0, 0.5])


@pytest.mark.parametrize(
    ("pitch_deg", "height", "cause"),
    [(-10, 0, "never"), (0, 0, "never"), (20, math.nan, "never"), (2, 0, "grazes")],
)
def test_a_line_of_sight_that_misses_is_refused(pitch_deg, height, cause):
    with pytest.raises(MirrorheadError, match=cause):
        targets.point_on_surface(sight(0, pitch_deg), height)


def test_a_surface_is_a_name_or_a_height():
    assert targets.surface_height({"table": 0.1}, "table") == 0.1
    assert targets.surface_height({}, "-0.3") == -0.3
    with pytest.raises(MirrorheadError, match="the scene has table"):
        targets.surface_height({"table": 0.1}, "tabel")


@pytest.mark.parametrize("name", ["kite", "no", "a: b # c", "12", "tasse à thé", "Red Cup"])
def test_any_name_joins_the_file_as_text(config, tmp_path, name):
    path = tmp_path / "scene.yaml"
    path.write_text((config / "scenes/default.yaml").read_text())
    before, target = Scene.load(path), Target(position=(0.3, -0.2, 0.9))
    path.write_text(targets.scene_text_with(path, name, target))
    assert Scene.load(path).targets == {**before.targets, name: target}
    assert "# read by the simulator only" in path.read_text()


def test_a_name_in_another_case_replaces_nothing(tmp_path):
    path = tmp_path / "scene.yaml"
    path.write_text("Targets:\n  Red Cup: {position: [1, 1, 1]}\n")
    path.write_text(targets.scene_text_with(path, "red_cup", Target(position=(1, 2, 3))))
    assert list(Scene.load(path).targets) == ["Red Cup", "red_cup"]


def test_closeness_is_judged_from_the_instructor_and_includes_the_robot():
    scene = Scene().add("near", (0.7, 0.2, 0.2)).add("behind_it", (0.4, 0.4, 0.0))
    scene = scene.add("sticker", (0, 0.1, 0.17)).add("alone", (0.5, -0.5, 0))
    pairs = targets.close_pairs(scene, np.array([1, 0, 0.4]), np.array([0, 0, 0.17]), 0.2)
    assert [(p.first, p.second) for p in pairs] == [("near", "behind_it"), ("sticker", "robot")]
    assert math.degrees(pairs[1].angle_rad) == pytest.approx(5.6, abs=0.1)


def test_targets_beyond_the_limits_are_named(config):
    scene = Scene().add("ceiling", (0.2, 0, 2)).add("cup", (0.5, 0, 0))
    head = HeadDescription.load(config / "heads/gazebo.yaml")
    assert targets.out_of_reach(scene, head) == ["ceiling"]
