import pytest

from mirrorhead.errors import MirrorheadError


def demonstrate(desk, looks, name=""):
    desk.run(1.5)
    job = desk.planner.imitate(name)
    for look in [*looks, "robot"]:
        desk.look(look, aim_sd_deg=1.0)
        assert not desk.run(1.8, until=lambda: desk.state != "watch")
    assert desk.run(30, until=lambda: job.done)
    return job


def test_watches_the_whole_sequence_and_then_repeats_it_in_order(desk):
    looks = ["red_cup", "clock", "toy_duck", "red_cup", "lamp"]
    assert demonstrate(desk, looks).targets == looks
    assert desk.dwells == looks
    assert desk.run(2, until=lambda: desk.state == "watch")


def test_a_glance_at_the_robot_does_not_end_the_sequence(desk):
    assert demonstrate(desk, ["lamp", "robot", "lamp"]).targets == ["lamp", "lamp"]


def test_a_saved_sequence_follows_targets_that_have_moved(make_desk, scene):
    demonstrate(make_desk(), ["lamp", "blue_ball"], "tour")
    desk = make_desk(scene=scene.move("lamp", (0.5, 0.1, 0.6)))
    desk.planner.imitate("tour", recall=True)
    assert desk.run(3, until=lambda: desk.state == "dwell")
    assert desk.error_deg((0.5, 0.1, 0.6)) < 0.1

    desk = make_desk(scene=scene.remove("blue_ball"))
    job = desk.planner.imitate("tour", recall=True)
    desk.run(1)
    assert "has no 'blue_ball'" in job.failure
    assert desk.dwells == []
    with pytest.raises(MirrorheadError, match="there are: tour"):
        desk.planner.imitate("detour", recall=True)


def test_gives_up_when_nobody_demonstrates(desk):
    desk.person.present = False
    job = desk.planner.imitate()
    desk.run(32)
    assert job.failure == "saw no face in 30 s"
