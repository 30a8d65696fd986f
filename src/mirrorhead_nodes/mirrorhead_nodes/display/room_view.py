"""The head, the targets and the gaze, seen from over the instructor's shoulder."""

import itertools
import math
from collections.abc import Callable, Mapping

import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.geometry.rotations import rotation_from_angles
from mirrorhead_nodes.display import pen
from mirrorhead_nodes.display.camera_view import CIRCLE, draw_cone, gaze_cone
from mirrorhead_nodes.display.feed import Feed

VIEW = rotation_from_angles(math.pi, math.radians(38))
CUBE = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
LIGHT = np.array([0.55, -0.35, 0.75])
USUAL_PIVOT_M = 0.12
MAX_LABELS = 12

Project = Callable[[Floats], Floats]


def room_view(feed: Feed, width: int, height: int, wanted: str) -> Pixels:
    """``wanted`` is the target that the user is asked to look at."""
    panel, places = pen.blank(width, height), feed.scene.positions
    pivot = np.array([0, 0, feed.head.tilt_axis_height_m if feed.head else USUAL_PIVOT_M])
    # The frame holds a likely place for the instructor, so that it need not move when they do.
    seat = (max(0.6, 1.7 * places[:, 0].max(initial=0)), 0, 0.35)
    shown = np.vstack([places, pivot + CUBE * 0.25, seat])
    flat = -(shown @ VIEW)[:, 1:]
    centre = (flat.min(axis=0) + flat.max(axis=0)) / 2
    scale = min((width - 130, height - 70) / np.ptp(flat, axis=0))

    def project(points: Floats) -> Floats:
        return (-(np.asarray(points) @ VIEW)[..., 1:] - centre) * scale + (width / 2, height / 2)

    floor_m = min(feed.scene.surface_heights.values(), default=0.0)
    _draw_floor(panel, project, shown[:-1], floor_m)
    if feed.joints is not None and feed.fresh("joint_states"):
        _draw_head(panel, project, pivot, feed.joints, size_m=max(0.15, 75 / scale))
        aim = Pose(pivot, rotation_from_angles(*feed.joints))
        attention = feed.fresh("attention")
        if attention and attention.target:
            sight = feed.head.kinematics.gaze_pose(*feed.joints) if feed.head else aim
            point = attention.point
            reach_m = math.dist((point.x, point.y, point.z), sight.position)
            ray = np.array([(0.07, 0, 0), (reach_m, 0, 0)])
            pen.line(panel, project(sight.to_parent(ray)), pen.ROBOT, 2)
    else:
        x, y = project(pivot)
        pen.write(panel, "no head", x, y, pen.DIM, align=0.5)
    _draw_targets(panel, project, feed, floor_m, wanted)
    if head := feed.instructor():
        ranges_m = np.linalg.norm(np.vstack([places, pivot]) - head.position, axis=1)
        cone = project(gaze_cone(head, 0.8 * float(np.median(ranges_m))))
        draw_cone(panel, cone)
        pen.dot(panel, cone[0], 7, pen.FACE)
    return panel


def probabilities_of(message: object) -> Mapping[str, float]:
    """Of an Intent or a Goal message, or None."""
    names, numbers = getattr(message, "names", ()), getattr(message, "probabilities", ())
    return dict(zip(names, np.nan_to_num(numbers).clip(0, 1).tolist(), strict=False))


def _draw_floor(panel: Pixels, project: Project, shown: Floats, floor_m: float) -> None:
    low, high = shown.min(axis=0) - 0.05, shown.max(axis=0) + 0.05
    for x in np.linspace(low[0], high[0], 6):
        pen.line(panel, project(np.array([(x, low[1], floor_m), (x, high[1], floor_m)])), pen.FAINT)
    for y in np.linspace(low[1], high[1], 9):
        pen.line(panel, project(np.array([(low[0], y, floor_m), (high[0], y, floor_m)])), pen.FAINT)


def _draw_targets(panel: Pixels, project: Project, feed: Feed, floor_m: float, wanted: str) -> None:
    intent, targets = probabilities_of(feed.fresh("intent")), feed.scene.targets
    for name, target in targets.items():
        chance = intent.get(name, 0.0)
        place, foot = project(np.array([target.position, (*target.position[:2], floor_m)]))
        pen.line(panel, [place, foot], pen.FAINT, 2)
        pen.dot(panel, place, 7 + 9 * chance, pen.GAZE if chance > 0.5 else pen.DIM)
        if name == wanted:
            pen.dot(panel, place, 21, pen.ALERT, 2)
        if len(targets) <= MAX_LABELS or chance > 0.2 or name == wanted:
            pen.write(panel, name, place[0], place[1] + 17, size=13, align=0.5, width=130)


def _draw_head(
    panel: Pixels, project: Project, pivot: Floats, joints: Floats, size_m: float
) -> None:
    neck = Pose(pivot / 2, rotation_from_angles(joints[0], 0))
    skull = Pose(pivot, rotation_from_angles(*joints))
    _draw_box(panel, project, Pose(pivot * 0.06, np.eye(3)), (size_m, size_m, pivot[2] * 0.12))
    _draw_box(panel, project, neck, (0.25 * size_m, 0.25 * size_m, pivot[2] * 0.76))
    _draw_box(panel, project, skull, (0.6 * size_m, size_m, 0.6 * size_m))
    # The eyes stand out, so they show the direction from the side too.
    facing_us = skull.rotation[:, 0] @ VIEW[:, 0] < 0
    for side in sorted((-0.24, 0.24), key=lambda y: -y * skull.rotation[:, 1] @ VIEW[:, 0]):
        back, front, pupil = (
            project(skull.to_parent(size_m * np.insert(CIRCLE * radius + (side, 0), 0, x, axis=1)))
            for x, radius in ((0.3, 0.18), (0.48, 0.18), (0.48, 0.09))
        )
        if skull.rotation[:, 0] @ VIEW[:, 0] < 0.3:
            pen.fill(panel, np.vstack([back, front]), pen.FAINT)
        if facing_us:
            pen.fill(panel, front, pen.TEXT)
            pen.fill(panel, pupil, pen.BACKGROUND)


def _draw_box(panel: Pixels, project: Project, pose: Pose, size: tuple[float, ...]) -> None:
    corners = project(pose.to_parent(CUBE * size))
    for axis in range(3):
        sign = -np.sign(pose.rotation[:, axis] @ VIEW[:, 0]) or 1.0
        shade = 0.62 + 0.38 * sign * pose.rotation[:, axis] @ LIGHT
        blue, green, red = (round(shade * channel) for channel in pen.ROBOT)
        pen.fill(panel, corners[sign * CUBE[:, axis] > 0], (blue, green, red))
