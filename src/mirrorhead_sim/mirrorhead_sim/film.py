"""Pictures of a run, kept for its report."""

from collections import defaultdict
from dataclasses import dataclass, field

import cv2
import numpy as np
from mirrorhead_msgs.msg import Faces

from mirrorhead.arrays import Floats, Pixels
from mirrorhead_nodes.messages.stamps import seconds_from_stamp

FRAME_PERIOD_S = 0.099


@dataclass
class Film:
    """JPEG frames by camera and time. Nothing is kept unless ``rolling``."""

    rolling: bool = False
    frames: dict[str, dict[float, bytes]] = field(default_factory=lambda: defaultdict(dict))
    face_boxes: dict[float, list[Floats]] = field(default_factory=dict)

    def add(self, camera: str, time_s: float, rgb: Pixels) -> None:
        frames = self.frames[camera]
        if self.rolling and time_s >= next(reversed(frames), -1) + FRAME_PERIOD_S:
            frames[time_s] = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes()

    def add_faces(self, message: Faces) -> None:
        if self.rolling:
            boxes = [np.array(face.box) for face in message.faces]
            self.face_boxes[seconds_from_stamp(message.header.stamp)] = boxes
