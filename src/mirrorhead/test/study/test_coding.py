import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.study.coding import Coding
from mirrorhead.study.looks import Trace
from mirrorhead.study.markers import Marker


def targets(looks):
    return [look.target for look in looks]


def joint(coding):
    return [episode for episode in coding.episodes if episode.kind == "joint_attention"]


def test_a_look_lasts_while_the_gaze_is_within_five_degrees(act):
    session = act({1: "lamp", 3: "robot"})
    exact = act({1: "lamp", 3: "robot"}, noise_deg=0).frames
    near = np.degrees(np.linalg.norm(exact["gaze"] - exact["gaze"][75], axis=1)) < 5
    first, look, last = Coding.of(session).person
    assert targets([first, look, last]) == ["robot", "lamp", "robot"]
    assert (look.onset_s, look.offset_s) == pytest.approx(exact["time_s"][near][[0, -1]], abs=0.04)
    assert (first.onset_seen, look.onset_seen, look.offset_seen, last.offset_seen) == (
        False,
        True,
        True,
        False,
    )
    assert look.confidence > 0.95


@pytest.mark.parametrize("gain", [0.7, 1.0, 1.3])
def test_a_persons_gain_and_bias_do_not_change_the_targets(act, scene, gain):
    names = [name for target in scene.targets for name in (target, "robot")] + ["ceiling"]
    turns = {1 + 1.5 * index: name for index, name in enumerate(names)}
    coding = Coding.of(act(turns, end_s=22, gain=gain, bias_deg=(-3, 8)))
    assert targets(coding.person) == ["robot", *names[:-1], "elsewhere"]


def test_a_blink_and_a_wild_frame_do_not_split_a_look(act):
    session = act({1: "clock"})
    session.frames["eyes_open"][90:96], session.frames["gaze"][90:96] = 0, 1
    session.frames["gaze"][150] = -1
    coding = Coding.of(session)
    assert targets(coding.person) == ["robot", "clock"]
    assert coding.gaps == []


def test_frames_that_the_robots_turn_has_shaken_do_not_split_a_look(act):
    session = act({1: "green_cube"}, {2: "green_cube"})
    session.frames["gaze"][63:76] += np.random.default_rng(0).normal(0, 0.3, (13, 2))
    coding = Coding.of(session)
    assert targets(coding.person) == ["robot", "green_cube"]


def test_a_person_who_leaves_while_the_robot_is_away_is_missing(act):
    gaps = Coding.of(act({}, {1: "lamp", 3: "person"}, hidden=[(1.2, 9)])).gaps
    assert [gap.cause for gap in gaps] == ["robot_away", "no_face"]
    assert gaps[1].onset_s == pytest.approx(3.5, abs=0.1)


def test_each_gap_has_its_cause(act):
    session = act({}, {7: "lamp", 9: "person"}, end_s=12, hidden=[(1, 2), (7.2, 9.4)])
    session.frames["eyes_open"][90:120] = 0
    session.frames = np.delete(session.frames, slice(150, 180))
    gaps = Coding.of(session).gaps
    assert [gap.cause for gap in gaps] == ["no_face", "eyes_closed", "no_images", "robot_away"]
    assert (gaps[0].onset_s, gaps[0].offset_s) == pytest.approx((1, 2))


@pytest.mark.parametrize(("person_s", "robot_s", "leader"), [(1, 2, "person"), (2, 1, "robot")])
def test_who_leads_and_by_how_long(act, person_s, robot_s, leader):
    coding = Coding.of(act({person_s: "red_cup", 4: "robot"}, {robot_s: "red_cup", 5: "person"}))
    assert targets(coding.robot) == ["person", "red_cup", "person"]
    assert [e.kind for e in coding.episodes] == ["mutual_gaze", "joint_attention", "mutual_gaze"]
    (episode,) = joint(coding)
    assert (episode.target, episode.leader, episode.seen, episode.latency_seen) == (
        "red_cup",
        leader,
        True,
        True,
    )
    assert episode.latency_s == pytest.approx(1, abs=0.05)
    assert [e.leader for e in coding.episodes[::2]] == ["", "person"]


def test_looks_at_different_things_are_not_joint(act):
    assert joint(Coding.of(act({1: "red_cup"}, {2: "clock"}))) == []


def test_a_look_that_the_robots_turn_hides_makes_one_assumed_episode(act):
    coding = Coding.of(act({1: "lamp"}, {2: "lamp", 4: "person"}, hidden=[(2.2, 4.4)]))
    assert targets(coding.person) == ["robot", "lamp"]
    (episode,) = joint(coding)
    assert (episode.leader, episode.seen, episode.latency_seen) == ("person", False, True)


def test_a_look_whose_end_is_hidden_is_taken_to_last_until_the_robot_is_back(act):
    coding = Coding.of(act({1: "lamp", 3: "robot"}, {2: "lamp", 4: "person"}, hidden=[(2.2, 4.4)]))
    look = coding.person[1]
    assert (look.offset_s, look.offset_seen) == (pytest.approx(2.2, abs=0.034), False)
    (episode,) = joint(coding)
    assert (episode.offset_s, episode.seen) == (coding.robot[1].offset_s, False)


def test_a_gaze_that_drifts_as_the_face_leaves_the_image_does_not_end_the_look(act):
    session = act({1: "lamp", 3: "robot"}, {2: "lamp", 4: "person"}, hidden=[(2.2, 4.4)])
    leaving = np.flatnonzero(session.frames["face"][:70])[-4:]
    session.frames["gaze"][leaving, 0] += np.radians([2, 4, 6, 8])
    coding = Coding.of(session)
    assert not coding.person[1].offset_seen
    assert [episode.leader for episode in joint(coding)] == ["person"]


def test_a_person_found_on_the_robots_target_has_followed_at_an_unknown_time(act):
    (episode,) = joint(Coding.of(act({2: "lamp"}, {1: "lamp", 3: "person"}, hidden=[(1.2, 3.4)])))
    assert (episode.leader, episode.seen, episode.latency_seen) == ("robot", False, False)


def test_nobody_leads_if_the_person_was_already_turning_when_the_face_was_lost(act):
    (episode,) = joint(Coding.of(act({1: "lamp"}, {1.2: "lamp", 3: "person"}, hidden=[(1.3, 3.4)])))
    assert (episode.leader, episode.latency_s) == ("", None)


def test_a_moved_target_counts_from_its_move(act, scene):
    session = act({1: "lamp", 2: "robot", 5: "lamp"})
    session.scenes.append((4.0, scene.remove("lamp").add("vase", scene.targets["lamp"].position)))
    assert targets(Coding.of(session).person) == ["robot", "lamp", "robot", "vase"]


def test_a_trial_sums_up_what_falls_inside_it(act):
    session = act({1: "red_cup", 4: "robot"}, {2: "red_cup", 5: "person"})
    session.markers = [
        Marker(time_s=0.5, event="trial_start", trial=1),
        Marker(time_s=3.5, event="trial_end", trial=1, detail="completed"),
        Marker(time_s=6.0, event="trial_start", trial=2),
        Marker(time_s=7.0, event="override", trial=2),
    ]
    first, second = Coding.of(session).trials
    assert (first.person_target, first.robot_target, first.overridden) == (
        "red_cup",
        "red_cup",
        False,
    )
    assert first.joint_attention_s == pytest.approx(3.5 - first.joint.onset_s)
    assert (second.run.outcome, second.overridden, second.joint) == ("unfinished", True, None)
    assert second.mutual_gaze_s == pytest.approx(2, abs=0.05)


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0.001, 0.03, 0.1, 1.0]), st.sampled_from([0, 0, 0, 0.01, 0.1, -0.3])
        )
    )
)
def test_looks_are_in_order_and_inside_the_data(steps):
    times_s, yaws = np.cumsum(np.reshape(steps, (-1, 2)), axis=0).T
    trace = Trace(times_s, np.column_stack([yaws, 0 * yaws]), 0.4)
    names = [str(round(yaw, 1)) for yaw in trace.angles[trace.rests[:, 0], 0]]
    looks = trace.looks("person", names, np.ones(len(names)), np.ones(2))
    edges_s = [edge for look in looks for edge in (look.onset_s, look.offset_s)]
    assert edges_s == sorted(edges_s)
    assert all(times_s[0] <= edge <= times_s[-1] for edge in edges_s)
