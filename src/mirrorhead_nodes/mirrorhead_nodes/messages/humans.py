"""Faces as REP-155's messages. ``hri`` and ``tf2`` are None where they are not installed."""

from importlib import import_module, util
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from mirrorhead_msgs.msg import Face
from std_msgs.msg import Header

from mirrorhead.arrays import Floats
from mirrorhead.geometry.face_frame import (
    facing_from_rotation,
    quaternion_from_facing,
    rotation_from_facing,
)
from mirrorhead.perception.estimate import HeadEstimate
from mirrorhead.perception.rep155 import normalised_box, standard_landmarks

hri: Any = util.find_spec("hri_msgs") and import_module("hri_msgs.msg")
tf2: Any = util.find_spec("tf2_msgs") and import_module("tf2_msgs.msg")

# An optical frame's axes (right, down, forward) as columns in its body frame.
OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


def face_transforms(head: HeadEstimate, face_id: str, header: Header) -> list[TransformStamped]:
    """``face_<id>`` in the header's frame, and ``gaze_<id>`` in that."""
    skull = rotation_from_facing(head.angles)
    eyes = rotation_from_facing(np.append(head.gaze, head.angles[2])) @ OPTICAL
    face = _transform(header, f"face_{face_id}", head.position, skull)
    in_face = Header(stamp=header.stamp, frame_id=face.child_frame_id)
    return [face, _transform(in_face, f"gaze_{face_id}", np.zeros(3), skull.T @ eyes)]


def roi_message(face: Face, header: Header, width: int, height: int) -> Any:
    left, top, right, bottom = normalised_box(face.box, width, height).tolist()
    return hri.NormalizedRegionOfInterest2D(
        header=header, xmin=left, ymin=top, xmax=right, ymax=bottom, c=1.0
    )


def landmarks_message(face: Face, header: Header, width: int, height: int) -> Any:
    rows = standard_landmarks(np.reshape(face.landmarks, (-1, 2)), width, height).tolist()
    points = [hri.NormalizedPointOfInterest2D(x=x, y=y, c=c) for x, y, c in rows]
    return hri.FacialLandmarks(header=header, landmarks=points, width=width, height=height)


def _transform(header: Header, child: str, position: Floats, rotation: Floats) -> TransformStamped:
    message = TransformStamped(header=header, child_frame_id=child)
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y, shift.z = position.tolist()
    turn.x, turn.y, turn.z, turn.w = quaternion_from_facing(facing_from_rotation(rotation))
    return message
