import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.attention.scene import Scene
from mirrorhead.errors import FileError, MirrorheadError

metres = st.floats(-20, 20)
names = st.text(min_size=1, max_size=12).filter(
    lambda n: n.isprintable() and any(map(str.isalnum, n))
)


@given(
    st.dictionaries(
        names | st.sampled_from(["no", "null", "1", "a: b"]),
        st.tuples(metres, metres, metres),
        max_size=4,
    )
)
def test_a_saved_scene_loads_the_same(tmp_path_factory, targets):
    scene = Scene({}, {"table": 0.0})
    for name, position in targets.items():
        scene = scene.add(name, position)
    path = tmp_path_factory.mktemp("scene") / "scene.yaml"
    scene.save(path)
    assert Scene.load(path) == scene


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("targets:\n  Robot: {position: [1, 0, 0]}", "'Robot' is a reserved name"),
        ("targets:\n  cup: {position: [550, 400, 40]}", "line 2: targets.cup.position.0"),
        ("targets:\n  cup: {position: [1, 0]}", "line 2: targets.cup.position.2: is missing"),
        ("targets:\n  cup: {position: [1, 0, 0], saliency: 0}", "greater than 0"),
        ("target:\n  cup: {position: [1, 0, 0]}", "did you mean 'targets'"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, text, message):
    (tmp_path / "scene.yaml").write_text(text)
    with pytest.raises(FileError, match=message):
        Scene.load(tmp_path / "scene.yaml")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: s.add("lamp", (1, 0, 0)), "already has 'lamp'"),
        (lambda s: s.add("elsewhere", (1, 0, 0)), "reserved"),
        (lambda s: s.add("<<", (1, 0, 0)), "cannot be a name"),
        (lambda s: s.add("kite", (math.nan, 0, 0)), "position of 'kite'"),
        (lambda s: s.move("lamp", (1, 0, 0), -1), "saliency of 'lamp'"),
        (lambda s: s.remove("kite"), "has no 'kite'; it has red_cup"),
    ],
)
def test_a_bad_edit_names_the_cause(scene, edit, message):
    with pytest.raises(MirrorheadError, match=message):
        edit(scene)


def test_a_move_keeps_the_saliency(scene):
    assert scene.move("toy_duck", (1, 0, 0)).targets["toy_duck"].saliency == 2


@pytest.mark.parametrize(
    ("direction", "end"),
    [((-0.8, 0, -0.6), (0.2, 0, 0)), ((-1, 0, 0), (-1, 0, 0.6)), ((0, 0.6, 0.8), (1, 1.2, 2.2))],
)
def test_a_ray_ends_on_the_nearest_surface_or_at_two_metres(direction, end):
    scene = Scene({}, {"floor": -0.7, "table": 0.0})
    assert scene.end_of_ray(np.array([1, 0, 0.6]), np.array(direction)) == pytest.approx(end)
