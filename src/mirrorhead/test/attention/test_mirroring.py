import numpy as np
import pytest

from mirrorhead.attention.planner import GestureNews
from mirrorhead.attention.settings import Settings
from mirrorhead.errors import MirrorheadError


@pytest.mark.parametrize(("mirrored", "side"), [(True, 1), (False, -1)])
def test_a_mirror_image_turns_to_the_same_side_of_the_room(make_desk, mirrored, side):
    desk = make_desk(mode="mirror", sway_deg=0)
    desk.planner.configure(Settings(mirrored=mirrored))
    desk.run(2)
    centre = desk.joints
    desk.look((0.0, 0.3, 0.0), aim_sd_deg=0)
    desk.run(2)
    assert desk.state == "mirror"
    assert np.degrees(desk.joints - centre) == pytest.approx([side * 12.5, 6], abs=1)


def test_mirroring_keeps_the_face_in_view(make_desk):
    desk = make_desk(mode="mirror", share=1.0)
    desk.run(2)
    desk.look((0.8, 0.6, 0.0))
    assert not desk.run(3, until=lambda: not desk.in_view)


@pytest.mark.parametrize("news", [{"under_way": True}, {"teaching": True}])
def test_no_follow_starts_during_a_gesture_unless_that_news_is_stale(desk, news):
    desk.run(2)
    desk.look("lamp")
    for _ in range(20):
        desk.planner.hear(desk.time_s, GestureNews(probability=0.8, **news))
        assert not desk.run(0.1, until=lambda: desk.state == "follow")
    belief = desk.planner.see(desk.time_s, [desk.person.estimate(desk.time_s, desk.face)])
    assert belief.probabilities["robot"] == pytest.approx(0.8, abs=0.02)
    assert desk.run(0.5, until=lambda: desk.state == "follow")


@pytest.mark.parametrize("mode", ["follow", "perform"])
def test_only_perform_mode_asks_for_a_recognised_gesture(make_desk, mode):
    assert make_desk(mode=mode).planner.hear(0, GestureNews(recognized="nod")) == (
        mode == "perform"
    )


def test_performs_a_gesture_around_the_face(desk):
    desk.run(2)
    centre, path = desk.joints, []
    times = np.linspace(0, 2, 101)
    job = desk.planner.perform("shake", times, np.outer(np.sin(np.pi * times), [0.2, 0, 0.5]))
    desk.run(4, until=lambda: path.append(desk.joints - centre) or job.done)
    assert np.ptp(path, axis=0) == pytest.approx([0.4, 0], abs=0.03)
    assert np.argmax(path, axis=0)[0] < np.argmin(path, axis=0)[0]
    with pytest.raises(MirrorheadError, match="no head gesture"):
        desk.planner.perform("broken", times, np.full((101, 3), np.nan))
