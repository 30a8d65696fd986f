"""The camera's image, with the faces and the instructor's gaze."""

import math

import cv2
import numpy as np
from mirrorhead_msgs.msg import Face

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.facing import direction_from_facing
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead_nodes.display import pen
from mirrorhead_nodes.display.feed import Feed
from mirrorhead_nodes.messages.images import pixels_from_message
from mirrorhead_nodes.messages.stamps import seconds_from_stamp

_TURN = np.linspace(0, math.tau, 33)
CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def gaze_cone(head: HeadEstimate, length_m: float) -> Floats:
    """Points of base_link: the eyes, the ray's tip, and a ring at two standard deviations."""
    variances, axes = np.linalg.eigh(np.nan_to_num(head.gaze_covariance))
    ring = head.gaze + 2 * (CIRCLE * np.sqrt(variances.clip(0, 0.5))) @ axes.T
    tips = head.position + length_m * direction_from_facing(np.vstack([head.gaze, ring]))
    return np.vstack([head.position, tips])


def draw_cone(canvas: Pixels, pixels: Floats) -> None:
    pen.fill(canvas, pixels, pen.GAZE, 0.22)
    pen.line(canvas, pixels[2:], pen.GAZE)
    pen.line(canvas, pixels[:2], pen.GAZE, 2)
    pen.dot(canvas, pixels[1], 3, pen.GAZE)


def camera_view(feed: Feed, width: int, height: int, *, mirrored: bool) -> Pixels:
    panel, message = pen.blank(width, height), feed.image()
    try:
        if message is None:
            raise MirrorheadError(f"waiting for {feed.camera.topic}")
        pixels = pixels_from_message(message)
        lens = feed.camera.model(pixels)
    except MirrorheadError as error:
        pen.write(panel, str(error), width / 2, height / 2, pen.DIM, align=0.5, width=width - 20)
        return panel
    scale = min(width / lens.width, height / lens.height)
    size = max(round(scale * lens.width), 1), max(round(scale * lens.height), 1)
    image, lens = cv2.resize(pixels, size), lens.resized(*size)
    faces, head = feed.fresh("faces"), feed.instructor()
    for face in faces.faces if faces else ():
        _draw_face(image, face, scale, pen.FACE if head and head.face == face.face else pen.DIM)
    camera = feed.camera_pose(seconds_from_stamp(message.header.stamp))
    if head and camera:
        length_m = 0.4 * math.dist(head.position, camera.position)
        draw_cone(image, lens.project(camera.from_parent(gaze_cone(head, length_m))))
    if feed.head and feed.head.kinematics.camera_on_head:  # A sight, for `scene add`.
        for arm in 9 * np.eye(2):
            pen.line(image, np.add((lens.cx, lens.cy), [arm, -arm]), pen.ROBOT)
    top, left = (height - size[1]) // 2, (width - size[0]) // 2
    panel[top : top + size[1], left : left + size[0]] = cv2.flip(image, 1) if mirrored else image
    for face in faces.faces if faces and len(faces.faces) > 1 else ():
        x, y = np.nan_to_num(scale * np.array([face.box[::2].mean(), face.box[1]]))
        x = left + (size[0] - x if mirrored else x)
        pen.write(panel, f"face {face.face}", x, top + y - 20, align=0.5)
    return panel


def _draw_face(image: Pixels, face: Face, scale: float, colour: pen.Colour) -> None:
    left, top, right, bottom = scale * face.box
    corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    pen.line(image, corners, colour)
    numbers = np.asarray(face.landmarks)
    points = scale * numbers[: len(numbers) // 2 * 2].reshape(-1, 2)
    x, y = points[((points >= 0) & (points < image.shape[1::-1])).all(axis=1)].astype(int).T
    image[y, x] = colour
