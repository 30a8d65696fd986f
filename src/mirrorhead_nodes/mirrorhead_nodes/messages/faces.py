"""Face observations as ``faces`` messages, and back."""

import array
import math
from collections.abc import Sequence

import numpy as np
from mirrorhead_msgs.msg import Face, Faces
from std_msgs.msg import Header

from mirrorhead.arrays import Floats
from mirrorhead.perception.observation import FaceObservation


def faces_message(observations: Sequence[FaceObservation], header: Header) -> Faces:
    return Faces(header=header, faces=[_face(seen) for seen in observations])


def observations_from_message(message: Faces) -> list[FaceObservation]:
    return [_observation(face) for face in message.faces]


def _sequence(values: Floats | None) -> array.array:
    return array.array("f", b"" if values is None else values.astype(np.float32).tobytes())


def _face(seen: FaceObservation) -> Face:
    return Face(
        face=seen.face,
        position=seen.position.astype(np.float32),
        range_error=float(seen.range_error),
        angles=seen.angles.astype(np.float32),
        angle_sd=seen.angle_sd.astype(np.float32),
        likelihood=_sequence(seen.likelihood),
        gaze_cues=_sequence(seen.gaze_cues),
        eyes_open=float(seen.eyes_open),
        box=seen.box.astype(np.float32),
        landmarks=_sequence(seen.landmarks),
    )


def _observation(face: Face) -> FaceObservation:
    side = math.isqrt(len(face.likelihood))
    return FaceObservation(
        face=face.face,
        position=face.position.astype(np.float64),
        range_error=face.range_error,
        angles=face.angles.astype(np.float64),
        angle_sd=face.angle_sd.astype(np.float64),
        likelihood=np.asarray(face.likelihood[: side * side]).reshape(side, side)
        if side > 1
        else None,
        gaze_cues=np.asarray(face.gaze_cues, np.float64),
        eyes_open=face.eyes_open,
        box=face.box,
        landmarks=np.asarray(face.landmarks)[: len(face.landmarks) // 2 * 2].reshape(-1, 2),
    )
