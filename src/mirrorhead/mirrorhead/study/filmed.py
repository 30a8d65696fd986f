"""A Session from a plain video, with no robot."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np

from mirrorhead.attention.scene import Scene
from mirrorhead.geometry.facing import direction_from_facing, facing_from_direction
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.perception.recordings import PosedFrame
from mirrorhead.study.session import FRAME, Session


def filmed_session(
    posed: Iterable[PosedFrame],
    scene: Scene,
    camera: Pose | None = None,
    start: datetime | None = None,
) -> Session:
    """``camera`` is in the scene's frame; without it, the scene is in the camera's body frame."""
    camera = camera or Pose(np.zeros(3), np.eye(3))
    crowded = 0

    def row(image: PosedFrame) -> tuple[object, ...]:
        nonlocal crowded
        crowded += len(image.estimates) > 1
        if not (head := next((head for head in image.estimates if head.instructor), None)):
            return image.frame.time_s, 0, 0, 0, 0, 0
        gaze = facing_from_direction(camera.rotation @ direction_from_facing(head.gaze))
        return (
            image.frame.time_s,
            head.face,
            camera.to_parent(head.position),
            gaze,
            head.gain_sd,
            head.eyes_open,
        )

    session = Session(
        frames=np.fromiter(map(row, posed), FRAME), scenes=[(0.0, scene)], robot_eye=camera.position
    )
    if start:
        session.utc = np.array([[0.0, start.timestamp()]])
    if crowded:
        session.notes.append(
            f"{crowded} frames show several faces; only the nearest person was coded."
        )
    return session
