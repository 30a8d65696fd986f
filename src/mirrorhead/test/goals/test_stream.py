import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.goals.gestures import REST_RADIUS_RAD, built_in_gestures
from mirrorhead.goals.lesson import Lesson
from mirrorhead.goals.memory import WorkingMemory
from mirrorhead.goals.performing import STEP_S, fit_to_head
from mirrorhead.goals.stream import GoalStream, replay
from mirrorhead.goals.track import Track
from mirrorhead.heads.description import HeadDescription

YAW, PITCH, ROLL = np.radians(np.eye(3))


@pytest.fixture(scope="module")
def gestures():
    return built_in_gestures()


def hold(seconds, features=3):
    return np.zeros((round(30 * seconds), features))


def turn(to, seconds=0.7):
    return np.outer((1 - np.cos(np.linspace(0, np.pi, round(30 * seconds)))) / 2, to)


def swing(to, cycles, seconds):
    return np.outer(np.sin(np.linspace(0, 2 * np.pi * cycles, round(30 * seconds))), to)


def joined(*parts, noise=0.004):
    """Each part begins where the last one ended."""
    states = np.cumsum(np.vstack([np.diff(p, axis=0, prepend=p[:1]) for p in parts]), axis=0)
    states += np.random.default_rng(0).normal(0, noise, states.shape)
    return Track(np.arange(len(states)) / 30, states)


def named(model, track):
    return [r.recognized for _, r in replay(model.expectations, track) if r.recognized]


@pytest.mark.parametrize(("degrees", "cycles", "seconds"), [(6, 2, 0.9), (-15, 3, 2.2), (25, 5, 3)])
def test_nod_and_shake_are_known_untaught_and_named_once(gestures, degrees, cycles, seconds):
    nod, shake = swing(abs(degrees) * PITCH, cycles, seconds), swing(degrees * YAW, cycles, seconds)
    track = joined(hold(1), nod, hold(1), turn(20 * YAW), hold(1), shake, hold(1), shake, hold(1))
    assert named(gestures, track) == ["nod", "shake", "shake"]


def test_looking_around_is_no_gesture_and_is_not_held_up(gestures):
    rng = np.random.default_rng(0)
    looks = [turn(rng.uniform(-40, 40) * YAW + rng.uniform(0, 25) * PITCH) for _ in range(20)]
    looks += [turn(25 * PITCH)] * 3 + [turn(25 * YAW), turn(-25 * YAW)] * 2
    assert not named(gestures, joined(*(p for x in looks for p in (x, hold(1), -x, hold(1)))))
    one = joined(hold(1), turn(30 * YAW), hold(1))
    late = [reading for time_s, reading in replay(gestures.expectations, one) if time_s > 1.55]
    assert not any(reading.under_way or reading.belief.unknown < 0.5 for reading in late)


def test_a_shake_is_under_way_from_its_first_stroke(gestures):
    track = joined(hold(1), swing(14 * YAW, 2, 1.2), hold(1))
    assert all(
        r.under_way for time_s, r in replay(gestures.expectations, track) if 1.15 < time_s < 2.2
    )


def test_goals_are_found_in_a_stream_that_never_rests(shapes, draw):
    order = ["wave", "hook", "circle", "eight", "zigzag", "circle"]
    track = joined(*(draw(name, seed=30).states for name in order))
    assert named(shapes, track) == ["wave", "circle", "eight", "circle"]


samples = st.tuples(st.floats(), st.none() | st.lists(st.floats(), min_size=3, max_size=3))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(st.lists(samples | st.tuples(st.floats(0, 0.3), st.just([1e300, 0, -1e300])), max_size=8))
def test_the_stream_recovers_from_any_samples(gestures, nonsense):
    stream = GoalStream(gestures.expectations)
    readings = [stream.update(*sample) for sample in nonsense]
    track = joined(hold(1.2), swing(14 * YAW, 2, 1.2), hold(1))
    readings += map(stream.update, track.times_s, track.states)
    assert [reading.recognized for reading in readings if reading.recognized] == ["shake"]
    assert all(0 <= reading.belief.unknown <= 1 for reading in readings)


def watched(lesson, track):
    for sample in zip(track.times_s, track.states, strict=True):
        lesson.add(*sample)
    lesson.review()
    return lesson.demonstrations


def test_a_lesson_takes_gestures_and_leaves_looks():
    look, tilt = turn(30 * YAW), swing(15 * ROLL, 1, 1.5)
    track = joined(hold(1), look, hold(1), -look, hold(1), tilt, hold(1), tilt, hold(1), tilt[:20])
    shown = watched(Lesson("tilt", 3, rest_radius=REST_RADIUS_RAD, round_trips=True), track)
    assert [movement.duration_s for movement in shown] == pytest.approx([1.65, 1.65], abs=0.2)


def test_a_lesson_in_any_units_leaves_the_ways_back():
    reach = turn([400, 100], 1)
    track = joined(*[hold(1, 2), reach, hold(1, 2), -reach] * 3, noise=1.0)
    shown = watched(Lesson("cup", 3, rest_radius=None, round_trips=False), track)
    assert [movement.states[-1, 0] for movement in shown] == pytest.approx([400] * 3, abs=10)


def test_working_memory_learns_the_recent_past_when_a_goal_is_reached(shapes, draw):
    memory = WorkingMemory(span_s=6)
    track = joined(draw("wave").states, hold(5, 2), draw("hook").states)
    for sample in zip(track.times_s, track.states, strict=True):
        memory.add(*sample)
    assert memory.recall().duration_s <= 6
    model = memory.goal_reached("hook", shapes)
    assert model.predict([draw("hook", seed=3), draw("wave", seed=31)]) == ["hook", "wave"]


@pytest.mark.parametrize("name", ["nod", "shake"])
def test_a_performance_is_within_the_limits_and_has_the_same_goal(gestures, config, name):
    head = HeadDescription.load(config / "heads" / "gazebo.yaml")
    performance = fit_to_head(gestures.generate(name), head.pan, head.tilt, 70)
    states = np.degrees(np.pad(performance.track.states, ((2, 2), (0, 0)), "edge"))
    assert np.abs(np.diff(states, 2, axis=0)).max() / STEP_S**2 < 300
    assert not performance.warnings and named(gestures, performance.track) == [name]


def test_a_wide_gesture_is_shrunk_to_keep_the_face_in_view(config):
    head = HeadDescription.load(config / "heads" / "gazebo.yaml")
    wide = Track.evenly(swing(70 * YAW, 1, 4), 4)
    performance = fit_to_head(wide, head.pan, head.tilt, 70)
    assert np.degrees(np.abs(performance.track.states).max()) < 30
    assert "face in view" in performance.warnings[0]
    assert fit_to_head(wide, head.pan, head.tilt, None).size > 1.5 * performance.size
