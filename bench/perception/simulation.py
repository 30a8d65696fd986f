"""Pose, eyes and stereo in Gazebo, through the real nodes, against the simulator's truth."""

import itertools
import math
import tempfile
from pathlib import Path

import cv2
import numpy as np
import yaml
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from bench.results import Result, at_least, at_most
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.facing import direction_from_facing, facing_from_direction
from mirrorhead.perception.estimator import HeadEstimator
from mirrorhead.perception.mesh_pipeline import MeshPipeline
from mirrorhead.perception.tracker import FaceTracker
from mirrorhead_bringup.graph import DEFAULT_SCENE, GAZEBO_HEAD
from mirrorhead_bringup.running import run_simulation
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_nodes.messages.stamps import seconds_from_stamp

SEED = 101
SELLION_AHEAD_M = 0.026  # in the instructor's mesh
SWING_RAD, SWING_RAD_S = np.radians([18, 9]), np.array([2.6, 1.9])


def measure(full):
    still, moving, closed, frames = _simulate(lambda stage: _turns(stage, full), 1.0)
    errors = [_pose_errors(itertools.chain(*turns)) for turns in (still, moving)]
    at_rest, in_motion = (_mean_size(error) for error in errors)
    yield at_most("pose error, head and robot both moving, deg", in_motion, 3)
    offset = errors[0].mean(0)
    yield Result("  this face's constant offset in pitch, deg", offset[1])
    yield Result(
        "  without that offset, as measured with the robot still, deg",
        _mean_size(errors[1] - offset),
    )
    yield at_most("added by the robot's own motion, deg", in_motion - at_rest, 1)
    added = _mean_size(errors[1] - offset) - _mean_size(errors[0] - offset)
    yield at_most("  the same without the offset, deg", added, 1)
    with_flow, without = (_replayed_errors(frames, use_flow) for use_flow in (True, False))
    yield at_most("cost of the flow, deg", _mean_size(with_flow) - _mean_size(without), 0.3)
    cost = _mean_size(with_flow - offset) - _mean_size(without - offset)
    yield at_most("  the same without the offset, deg", cost, 0.3)
    yield at_least("turns with closed eyes rejected, %", _rejected(closed), 95)
    yield Result("turns with open eyes rejected, %", _rejected(still + moving))
    yield at_least(
        "eyes-only glances of 20 deg at 0.7 m, right side, %", _simulate(_glances, 0.7), 90
    )
    yield at_most("stereo range error at 1 m, %", _simulate(_range, 1.0, stereo=True), 3)


def _simulate(script, distance_m, stereo=False):
    scene, head = (yaml.safe_load(path.read_text()) for path in (DEFAULT_SCENE, GAZEBO_HEAD))
    scene["instructor"] = {"position": [distance_m, 0.0, 0.4]}
    if stereo:
        left = head["cameras"]["left"]
        x, _, z = left["position"]
        head["cameras"] = {
            "left": left | {"position": [x, 0.06, z]},
            "right": left | {"position": [x, -0.06, z]},
        }
    with tempfile.TemporaryDirectory() as folder:
        files = {name: Path(folder) / f"{name}.yaml" for name in ("scene", "head")}
        files["scene"].write_text(yaml.dump(scene))
        files["head"].write_text(yaml.dump(head))
        return run_simulation(
            script,
            **files,
            seed=SEED,
            parameters={"face_detector": {"head": str(files["head"])}},
            without={"imitation_planner", "goal_recognizer"},
        )


def _watch(stage, swinging=()):
    """Aim the robot at the instructor, and swing it about while ``swinging`` is not empty."""
    commands = stage.node.create_publisher(JointTrajectory, "head/command", 1)
    aim = stage.kinematics.aim_at(np.array(stage.scene.instructor.position))

    def command():
        joints = aim + bool(swinging) * SWING_RAD * np.sin(SWING_RAD_S * stage.time_s)
        point = JointTrajectoryPoint(positions=joints.tolist())
        commands.publish(JointTrajectory(joint_names=["pan", "tilt"], points=[point]))

    stage.node.create_timer(0.04, command, clock=stage.node.steady_clock)
    yield from stage.mutual_gaze(1.0, timeout_s=60)


def _seen_since(stage, start_s):
    """The instructor's estimates, each with the truth at its stamp."""
    messages = [m for m in stage.head_poses if seconds_from_stamp(m.header.stamp) >= start_s]
    heads = [head for m in messages for head in estimates_from_message(m) if head.instructor]
    return [(head, stage.posture_at(head.time_s)) for head in heads]


def _turn(stage, point, closed=False):
    instructor, start_s = stage.instructor, stage.time_s
    instructor.close_eyes(closed)
    yield from stage.wait(instructor.look_at(point, start_s) + 0.3 - start_s)
    seen = _seen_since(stage, start_s)
    instructor.close_eyes(False)
    instructor.look_at(instructor.robot_eye, stage.time_s, duration_s=0.5)
    yield from stage.wait(0.7)
    return seen


def _turns(stage, full):
    swinging, frames, phases = [], [], []
    yield from _watch(stage, swinging)
    points = [np.array(target.position) for target in stage.scene.targets.values()] * (1 + 2 * full)
    stage.node.link.on_image(
        "left", lambda time_s, rgb: swinging and frames.append((time_s, _packed(rgb)))
    )
    for swing, closed, repeats in ((False, False, 1), (True, False, 1), (False, True, 2)):
        swinging[:] = [True] * swing
        phases.append([])
        for point in points * repeats:
            phases[-1].append((yield from _turn(stage, point, closed)))
    return *phases, [(t, jpeg, stage.camera_at(t), stage.posture_at(t)) for t, jpeg in frames]


def _packed(rgb):
    return cv2.imencode(
        ".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 98]
    )[1]


def _glances(stage):
    yield from _watch(stage)
    instructor, right = stage.instructor, []
    for side in stage.rng.permutation([-1, 1] * 10):
        eyes = stage.posture_at(stage.time_s).eyes
        to_robot = facing_from_direction(instructor.robot_eye - eyes)
        point = eyes + direction_from_facing(to_robot + np.radians([20 * side, 0]))
        end_s = instructor.look_at(point, stage.time_s, duration_s=0.1, head_share=0.0)
        yield from stage.wait(0.6)
        yaws = [head.gaze[0] - to_robot[0] for head, _ in _seen_since(stage, end_s + 0.1)]
        right.append(bool(yaws) and np.sign(np.median(yaws)) == side)
    return 100 * np.mean(right)


def _range(stage):
    yield from _watch(stage)
    seen = []
    for target in list(stage.scene.targets.values())[::2]:
        seen += yield from _turn(stage, np.array(target.position))
    camera = stage.camera_at(stage.time_s).position
    shares = [
        math.dist(head.position, camera) / math.dist(_sellion(truth), camera)
        for head, truth in seen
    ]
    return 100 * np.abs(np.subtract(shares, 1)).mean()


def _sellion(truth):
    """A face's position is the root of its nose (REP-155), in front of the eyeballs' centres."""
    return truth.eyes + SELLION_AHEAD_M * direction_from_facing(truth.head[:2])


def _replayed_errors(frames, use_flow):
    tracker, estimator = FaceTracker(MeshPipeline(use_flow=use_flow)), HeadEstimator()
    camera, seen = CameraModel.from_fov(640, 480, math.radians(70)), []
    for time_s, jpeg, pose, truth in frames:
        faces = tracker.update(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), camera, time_s)
        seen += [(head, truth) for head in estimator.update(faces, time_s, pose)]
    return _pose_errors(seen)


def _pose_errors(seen):
    return np.degrees([head.angles[:2] - truth.head[:2] for head, truth in seen])


def _mean_size(errors):
    return np.linalg.norm(errors, axis=1).mean()


def _rejected(turns):
    """A turn is rejected if the eyes count as closed in most of its second half."""
    late = [[head.eyes_open for head, _ in seen[len(seen) // 2 :]] for seen in turns]
    return 100 * np.mean([bool(chances) and np.median(chances) < 0.5 for chances in late])
