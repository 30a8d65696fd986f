import pytest

from mirrorhead.errors import FileError
from mirrorhead_sim.scene import SimulatedScene

TARGETS = "targets: {cup: {position: [0.5, 0, 0]}}\n"


def test_the_shipped_scenes_load(config):
    scenes = [SimulatedScene.load(path) for path in (config / "scenes").glob("*.yaml")]
    assert len(scenes) >= 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("surfaces: {}", "at least one entry under `targets`"),
        (TARGETS + "instructor: {preferences: {mug: 2}}", "names no target: mug"),
        (TARGETS + "instructor: {preferences: {cup: 0}}", "all zero"),
        (TARGETS + "instructor: {position: [100, 0, 40]}", "line 2: instructor.position"),
        (TARGETS + "instructor: {head_share: 75}", "line 2: instructor.head_share"),
    ],
)
def test_a_scene_that_cannot_be_simulated_is_refused(tmp_path, text, message):
    (tmp_path / "scene.yaml").write_text(text)
    with pytest.raises(FileError, match=message):
        SimulatedScene.load(tmp_path / "scene.yaml")
