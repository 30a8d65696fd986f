"""People, their gaze, the scene and the robot's head as RViz markers."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from builtin_interfaces.msg import Duration
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from mirrorhead.arrays import Floats
from mirrorhead.attention.scene import Scene
from mirrorhead.geometry.facing import direction_from_facing
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.messages.attention import point_message
from mirrorhead_nodes.messages.head_poses import pose_message

Colour = tuple[float, float, float]

GAZE: Colour = (1.0, 0.75, 0.0)
INSTRUCTOR: Colour = (0.45, 0.9, 0.45)
POSE: Colour = (0.25, 0.65, 1.0)
ROBOT: Colour = (0.9, 0.4, 0.85)
GREY: Colour = (0.6, 0.6, 0.65)
WHITE: Colour = (1.0, 1.0, 1.0)

# RViz removes what is no longer sent, even if this node has died.
LIFETIME = Duration(nanosec=500_000_000)
# Each label is a marker of its own, so a large scene labels only its likeliest targets.
MAX_LABELS = 12
SKULL_M = (0.19, 0.15, 0.23)
SHORTEST_FREE_RAY_M = 1.0
CONE_SIDES = 16
# An ellipse of this many standard deviations holds 95% of a two-dimensional Gaussian.
CONE_SDS = math.sqrt(-2 * math.log(0.05))
UP = np.array([0.0, 0.0, 1.0])


def person_markers(head: HeadEstimate, scene: Scene, caption: str) -> Iterator[Marker]:
    eyes, number = head.position, head.face % 2**31
    forward, gaze = direction_from_facing(head.angles), direction_from_facing(head.gaze)
    skull = _marker(
        "heads", number, Marker.SPHERE, SKULL_M, INSTRUCTOR if head.instructor else GREY
    )
    skull.pose = pose_message(eyes - forward * SKULL_M[0] / 2, head.angles)
    yield skull
    yield _arrow("head_directions", number, eyes, eyes + 0.15 * forward, POSE)
    yield _label("head_labels", number, eyes + 0.2 * UP, caption)

    furthest_m = np.linalg.norm(scene.positions - eyes, axis=1).max(initial=SHORTEST_FREE_RAY_M)
    reach_m = min(math.dist(eyes, scene.end_of_ray(eyes, gaze)), furthest_m)
    yield _arrow("gaze", number, eyes, eyes + reach_m * gaze, GAZE)
    cone = _marker("gaze_uncertainty", number, Marker.TRIANGLE_LIST, (1, 1, 1), GAZE, alpha=0.15)
    apex, rim = point_message(eyes), [point_message(eyes + reach_m * ray) for ray in _rim(head)]
    cone.points = [point for i in range(CONE_SIDES) for point in (apex, rim[i - 1], rim[i])]
    yield cone


def scene_markers(scene: Scene, probabilities: Mapping[str, float]) -> Iterator[Marker]:
    """Targets turn from grey to the gaze's colour as they become likely."""
    for number, height_m in enumerate(scene.surface_heights.values()):
        slab = _marker("surfaces", number, Marker.CUBE, (1.2, 1.6, 0.002), GREY, alpha=0.2)
        slab.pose.position = point_message((0.4, 0.0, height_m))
        yield slab
    if not scene.targets:
        return
    shares = {name: probabilities.get(name, 0.0) for name in scene.targets}
    balls = _marker("targets", 0, Marker.SPHERE_LIST, (0.06, 0.06, 0.06), GREY)
    balls.points = [point_message(target.position) for target in scene.targets.values()]
    blends = GREY + np.outer([*shares.values()], np.subtract(GAZE, GREY))
    balls.colors = [ColorRGBA(r=r, g=g, b=b, a=1.0) for r, g, b in blends.tolist()]
    yield balls
    for number, name in enumerate(sorted(shares, key=lambda name: -shares[name])[:MAX_LABELS]):
        text = f"{name}\n{shares[name]:.0%}" if name in probabilities else name
        yield _label("target_labels", number, scene.targets[name].position + 0.08 * UP, text)


def robot_markers(eye: Pose, reach_m: float, caption: str) -> Iterator[Marker]:
    """``eye`` is the frame whose x axis the head aims."""
    forward = eye.rotation[:, 0]
    body = _marker("robot", 0, Marker.SPHERE, (0.07, 0.07, 0.07), ROBOT)
    body.pose.position = point_message(eye.position)
    yield body
    yield _arrow("robot", 1, eye.position, eye.position + reach_m * forward, ROBOT)
    if caption:
        yield _label("robot", 2, eye.position + 0.1 * UP, caption)


def _rim(head: HeadEstimate) -> Floats:
    variances, axes = np.linalg.eigh(head.gaze_covariance)
    radii = np.minimum(CONE_SDS * np.sqrt(np.maximum(variances, 0)), math.pi / 2)
    turns = np.linspace(0, math.tau, CONE_SIDES, endpoint=False)
    offsets = (np.column_stack([np.cos(turns), np.sin(turns)]) * radii) @ axes.T
    return direction_from_facing(head.gaze + offsets)


def _marker(
    group: str, number: int, kind: int, size_m: Colour, colour: Colour, alpha: float = 1.0
) -> Marker:
    marker = Marker(ns=group, id=number, type=kind, lifetime=LIFETIME)
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, size_m)
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = *colour, alpha
    return marker


def _arrow(group: str, number: int, start: Floats, end: Floats, colour: Colour) -> Marker:
    arrow = _marker(group, number, Marker.ARROW, (0.006, 0.02, 0.04), colour)
    arrow.points = [point_message(start), point_message(end)]
    return arrow


def _label(group: str, number: int, position: Floats, text: str) -> Marker:
    label = _marker(group, number, Marker.TEXT_VIEW_FACING, (0, 0, 0.035), WHITE)
    label.pose.position, label.text = point_message(position), text
    return label
