import math

import numpy as np
import pytest

from mirrorhead.geometry.face_frame import facing_from_rotation, rotation_from_facing
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.geometry.rotations import rotation_from_angles
from mirrorhead.perception.calibration import Looks
from mirrorhead.perception.estimator import FIXED_CAMERA, HeadEstimator
from mirrorhead.perception.frame_rate import FrameCounter
from mirrorhead.perception.observation import FaceObservation

HERE, BESIDE, NEAR = (1.0, 0.0, 0.0), (1.1, 0.6, 0.0), (0.5, -0.2, 0.0)


def seen(face, position, angles=(0, 0, 0), camera=FIXED_CAMERA):
    return FaceObservation(
        face=face,
        position=camera.from_parent(np.array(position)),
        range_error=0.07,
        angles=facing_from_rotation(camera.rotation.T @ rotation_from_facing(np.array(angles))),
        angle_sd=np.radians([3, 4]),
        box=np.zeros(4),
        eyes_open=1.0,
    )


def instructors(estimator, *scenes):
    """Play (seconds, {face: position}) in turn, and return who is flagged at the end of each."""
    time_s, flagged = 0.0, []
    for seconds, faces in scenes:
        for _ in range(round(seconds * 10)):
            time_s += 0.1
            heads = estimator.update([seen(*face) for face in faces.items()], time_s)
        flagged.append(next((head.face for head in heads if head.instructor), None))
    return flagged


def test_the_robots_own_motion_is_cancelled():
    estimator = HeadEstimator()
    for frame in range(20):
        camera = Pose(np.array([0, 0, 0.2]), rotation_from_angles(0.03 * frame, -0.02 * frame))
        (head,) = estimator.update([seen(1, HERE, (0.4, 0.2, 0.1), camera)], frame / 30, camera)
        assert head.angles == pytest.approx([0.4, 0.2, 0.1], abs=1e-3)
        assert head.position == pytest.approx(HERE, abs=1e-6)


def test_the_instructor_keeps_the_role_through_a_gap_and_under_a_new_id():
    scenes = (
        (1, {1: HERE, 2: BESIDE}),
        (1, {2: BESIDE}),
        (0.1, {2: BESIDE, 3: HERE}),
        (3, {2: BESIDE}),
    )
    assert instructors(HeadEstimator(), *scenes) == [1, None, 3, 2]


@pytest.mark.parametrize(("locked", "expected"), [(False, [1, 1, 2]), (True, [1, 1, 1])])
def test_someone_much_nearer_takes_over_only_after_a_while(locked, expected):
    estimator, both = HeadEstimator(), {1: HERE, 2: NEAR}
    estimator.instructor.locked = locked
    assert instructors(estimator, (1, {1: HERE}), (1, both), (2, both)) == expected


@pytest.mark.parametrize(
    ("successor", "unseen_s", "named", "looks"),
    [
        ({3: HERE}, 0.1, False, 1),
        ({2: BESIDE}, 0.1, False, 0),
        ({3: NEAR}, 0.1, False, 0),
        ({3: HERE}, 11, False, 0),
        ({3: HERE}, 11, True, 1),
    ],
)
def test_a_calibration_stays_with_its_person(successor, unseen_s, named, looks):
    estimator = HeadEstimator()
    estimator.instructor.pinned = named
    instructors(estimator, (1, {1: HERE, 2: BESIDE}))
    estimator.recalibrate(Looks().with_look(estimator.look(np.zeros(3), 0.0, 1.0)))
    for time_s in 1 + unseen_s + np.arange(0, 4, 0.1):
        estimator.update([seen(*face) for face in successor.items()], time_s)
    assert len(estimator.calibration.looks.looks) == looks


def test_a_first_rest_towards_the_camera_is_taken_as_mutual_gaze():
    pitches = []
    for assume in (False, True):
        estimator = HeadEstimator(assume_mutual_gaze=assume)
        for frame in range(15):
            (head,) = estimator.update([seen(1, HERE, (0, 0.1, 0))], frame / 30)
        pitches.append(head.gaze[1])
        assert not estimator.calibration.looks.looks
    assert abs(pitches[1]) < 0.5 * pitches[0]


def test_broken_observations_are_dropped():
    broken = [seen(1, (math.nan, 0, 0)), seen(2, (0, 0, 0)), seen(3, HERE)]
    assert [head.face for head in HeadEstimator().update(broken, 0.0)] == [3]


def test_dropped_frames_are_counted_from_the_stamps():
    counter = FrameCounter()
    for frame in [*range(10), 12, 13, 15, 900, 0, 1]:
        counter.add(frame / 30)
    assert (counter.frames, counter.dropped) == (16, 3)
