from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mirrorhead.attention.settings import Settings
from mirrorhead.errors import MirrorheadError


def test_idle_reads_intent_and_commands_nothing(make_desk):
    desk = make_desk(mode="idle")
    desk.run(1)
    desk.look("clock")
    desk.run(2)
    assert desk.planner.belief.goal == "clock"
    assert not any(desk.aims)
    with pytest.raises(MirrorheadError, match="there are follow, mirror"):
        desk.planner.set_mode("dance")


def test_linear_mode_maps_the_resting_pose(make_desk):
    desk = make_desk(mode="linear", share=1.0, sway_deg=0)
    desk.planner.configure(Settings(tilt_gain=0.5, tilt_offset_deg=-5))
    desk.run(2)
    desk.look("red_cup", aim_sd_deg=0)
    assert desk.run(3, until=lambda: desk.state == "dwell")
    assert np.degrees(desk.joints) == pytest.approx([41.6, 0.5 * 30.9 - 5], abs=1.5)


def test_targets_can_be_edited_while_it_runs(desk):
    desk.run(2)
    desk.scene = (
        desk.scene.add("kite", (0.2, 0, 0.8)).remove("lamp").move("clock", (0.3, -0.5, 0.6))
    )
    desk.planner.set_scene(desk.scene)
    assert [desk.trial("kite"), desk.trial("clock")] == ["kite", "clock"]
    assert desk.error_deg((0.3, -0.5, 0.6)) < 0.1
    assert "lamp" not in desk.planner.belief.probabilities


def test_removing_the_followed_target_calls_the_follow_off(desk):
    desk.run(2)
    desk.look("lamp")
    desk.run(3, until=lambda: desk.state == "dwell")
    desk.planner.set_scene(desk.scene.remove("lamp"))
    desk.run(0.1)
    assert desk.state == "check_back"


def test_other_faces_and_estimates_with_nan_are_ignored(desk):
    head = desk.person.estimate(0.0, 1)
    broken = replace(head, gaze=np.array([np.nan, 0]))
    assert desk.planner.see(0.0, [replace(head, instructor=False), broken]) is None
    assert desk.trial("lamp") == "lamp"


def test_one_wild_frame_moves_nothing(desk):
    desk.run(2)
    head = desk.person.estimate(desk.time_s - 0.02, desk.face)
    desk.planner.see(desk.time_s, [replace(head, gaze=np.radians([-41.6, 30.9]))])
    assert not desk.run(2, until=lambda: desk.state == "follow")


def test_goes_on_after_the_clock_restarts(desk):
    desk.run(20)
    desk.look("lamp")
    desk.run(3, until=lambda: desk.state == "dwell")
    desk.ticks, desk.person._turns = 0, []
    desk.look("robot", duration_s=0.01)
    assert desk.trial("clock") == "clock"


def test_does_not_search_while_the_camera_is_silent(desk):
    aims = [desk.planner.step(time_s).angles for time_s in range(20)]
    assert np.ptp(aims, axis=0).tolist() == [0, 0]


def test_never_aims_past_the_limits(make_desk, head):
    narrow = head.model_copy(update={"pan": head.pan.model_copy(update={"max_deg": 30})})
    desk = make_desk(head=narrow)
    assert desk.trial("lamp") == "lamp"
    assert np.degrees(max(aim.angles[0] for aim in desk.aims)) == pytest.approx(30)


def test_directed_mode_proposes_and_turns_only_on_request(make_desk):
    desk, nowhere = make_desk(mode="directed"), np.zeros(3)
    desk.run(1)
    desk.look("clock")
    assert not desk.run(2, until=lambda: desk.state != "watch")
    assert desk.planner.proposal.goal == "clock"

    desk.planner.look("lamp", nowhere, np.inf)
    desk.run(5)
    desk.planner.look("elsewhere", np.array([0.5, 0, 0]), 1.5)
    desk.run(2, until=lambda: len(desk.dwells) == 2)
    start_s = desk.time_s
    assert desk.dwells == ["lamp", "elsewhere"]
    assert desk.error_deg((0.5, 0, 0)) < 0.1
    desk.run(3, until=lambda: desk.state == "check_back")
    assert desk.time_s - start_s == pytest.approx(1.5, abs=0.04)

    desk.planner.look("lamp", nowhere, np.inf)
    desk.run(1)
    desk.planner.look("robot", nowhere, 0)
    assert desk.run(2, until=lambda: desk.state == "watch")
    assert desk.planner.instructor.preferences.value.looks == {}
    with pytest.raises(MirrorheadError, match="need a dwell"):
        desk.planner.look("elsewhere", np.array([np.nan, 0, 0]), 1)


@pytest.mark.filterwarnings("error")
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    field=st.sampled_from(["time_s", "position", "angle_covariance", "eyes_open", "gain_sd"]),
    values=st.lists(st.floats(width=32), min_size=1, max_size=5),
)
def test_recovers_from_absurd_estimates(make_desk, field, values):
    desk = make_desk()
    desk.run(0.2)
    for count, value in enumerate(values):
        head = desk.person.estimate(desk.time_s + count / 1000, desk.face)
        absurd = replace(head, **{field: np.full_like(getattr(head, field), value)[()]})
        desk.planner.see(desk.time_s, [absurd])
        assert np.isfinite(desk.planner.command_for(desk.planner.step(desk.time_s))).all()
    desk.run(0.7)
    assert desk.planner.belief.goal == "robot"
