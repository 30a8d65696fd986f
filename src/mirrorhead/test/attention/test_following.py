from itertools import groupby

import numpy as np
import pytest

from mirrorhead.attention.scene import Scene
from mirrorhead.attention.settings import Settings
from mirrorhead.geometry.facing import direction_from_facing
from mirrorhead.heads.description import Cameras


def states(desk):
    return [state for state, _ in groupby(aim.state for aim in desk.aims)]


def test_a_trial_runs_through_every_state(desk):
    assert desk.trial("red_cup") == "red_cup"
    desk.run(2.5)
    assert states(desk) == ["watch", "follow", "dwell", "check_back", "watch"]
    assert desk.dwells == ["red_cup"]


@pytest.mark.parametrize(("share", "bias_deg"), [(0.6, (4, -3)), (0.9, (-4, 3)), (1.0, 0)])
def test_finds_every_target_of_an_uncalibrated_person(make_desk, scene, share, bias_deg):
    desk = make_desk(share=share, bias_deg=bias_deg)
    assert [desk.trial(name, aim_sd_deg=1.0) for name in scene.targets] == list(scene.targets)


@pytest.mark.parametrize("share", [0.6, 0.9])
def test_tells_apart_two_targets_in_one_direction(make_desk, share):
    eyes, scene = np.array([1.2, 0.3, 0.4]), Scene()
    for name, yaw_deg in [("near", 35), ("far", 60)]:
        scene = scene.add(name, eyes + 0.8 * direction_from_facing(np.radians([yaw_deg, 11])))
    desk = make_desk(scene=scene, position=eyes, share=share)
    assert [desk.trial(name, aim_sd_deg=1.0) for name in ("near", "far")] == ["near", "far"]


@pytest.mark.parametrize("wait_for_rest", [False, True])
def test_leaves_before_the_turn_ends_unless_told_to_wait(desk, wait_for_rest):
    desk.planner.settings = Settings(wait_for_rest=wait_for_rest)
    desk.run(2)
    end_s = desk.look("lamp")
    assert desk.run(2, until=lambda: desk.state == "follow")
    assert (desk.time_s > end_s) == wait_for_rest


def test_rests_on_the_target_for_the_whole_dwell(desk, scene):
    desk.run(2)
    desk.look("toy_duck")
    desk.run(3, until=lambda: desk.state == "dwell")
    assert not desk.run(
        0.75, until=lambda: desk.error_deg(scene.targets["toy_duck"].position) > 0.1
    )


@pytest.mark.parametrize("sway_deg", [0.7, 2.0])
def test_sway_is_not_followed(make_desk, sway_deg):
    desk = make_desk(sway_deg=sway_deg)
    assert not desk.run(40, until=lambda: desk.state == "follow")


def test_closed_eyes_are_not_followed_until_they_open(desk):
    desk.run(2)
    desk.person.eyes_open = False
    desk.look("clock")
    assert not desk.run(3, until=lambda: desk.state == "follow")
    desk.person.eyes_open = True
    desk.run(2)
    assert desk.dwells == ["clock"]


def test_an_early_change_of_mind_is_caught_on_the_way(desk):
    desk.run(2)
    desk.look("lamp")
    desk.run(0.4)
    desk.look("blue_ball")
    desk.run(3)
    assert desk.dwells[0] == "blue_ball"


def test_a_late_change_of_mind_is_caught_on_checking_back(desk):
    desk.run(2)
    desk.look("lamp")
    desk.run(3, until=lambda: desk.state == "dwell")
    desk.look("green_cube")
    desk.run(4)
    assert desk.dwells == ["lamp", "green_cube"]


def test_an_unlisted_point_is_found_on_the_table(make_desk):
    desk, point = make_desk(scene=Scene({}, {"table": 0.0}), sway_deg=0.3), (0.5, 0.3, 0.0)
    desk.run(2)
    desk.look(point, aim_sd_deg=0)
    desk.run(3, until=lambda: desk.state == "dwell")
    assert desk.dwells == ["elsewhere"]
    assert desk.error_deg(point) < 4


def test_a_fixed_camera_follows_without_looking_back(make_desk, head):
    fixed = Cameras(left={"mount": "fixed", "position": (0, 0, 0.2), "rpy_deg": (0, -10, 0)})
    desk = make_desk(head=head.model_copy(update={"cameras": fixed}))
    desk.run(2)
    for name in ("red_cup", "clock"):
        desk.look(name)
        desk.run(4)
    assert desk.dwells == ["red_cup", "clock"]
    assert "check_back" not in states(desk)


def test_searches_for_a_person_out_of_view(make_desk):
    desk = make_desk(position=(0.7, -0.8, 0.5))
    assert desk.run(12, until=lambda: desk.state == "watch")
    desk.run(1)
    assert desk.error_deg(desk.person.position) < 1
    desk.person.present = False
    assert desk.run(3, until=lambda: desk.state == "search")


def test_confirmed_looks_cover_only_the_rest_on_the_target(desk):
    desk.run(2)
    end_s = desk.look("red_cup")
    desk.run(2.5)
    robot, cup = desk.confirmed
    assert (robot.goal, cup.goal) == ("robot", "red_cup")
    assert robot.end_s < 2.25
    assert end_s - 0.2 < cup.start_s < cup.end_s
