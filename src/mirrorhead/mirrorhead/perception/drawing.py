"""Draws faces and gazes on an image."""

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.facing import direction_from_facing
from mirrorhead.perception.observation import FaceObservation

FACE_BGR, POSE_BGR, GAZE_BGR = (120, 230, 120), (255, 170, 60), (0, 200, 255)


def draw_face(
    image: Pixels, camera: CameraModel, face: FaceObservation, gaze: Floats | None = None
) -> None:
    """Draw the box, id, landmarks and head direction, and the gaze if it is given."""
    left, top, right, bottom = np.round(face.box).astype(int).tolist()
    weight = max(round(max(image.shape) / 800), 1)
    cv2.rectangle(image, (left, top), (right, bottom), FACE_BGR, weight)
    place, font = (left, max(top - 4 * weight, 12 * weight)), cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(image, str(face.face), place, font, 0.5 * weight, FACE_BGR, weight, cv2.LINE_AA)
    # All 468 would hide a small face.
    for point in np.round(face.landmarks[:: 1 if right - left > 150 else 5]).astype(int).tolist():
        cv2.circle(image, point, weight - 1, FACE_BGR, -1)
    for angles, length_m, colour in ((gaze, 0.25, GAZE_BGR), (face.angles, 0.12, POSE_BGR)):
        if angles is not None:
            tip = face.position + direction_from_facing(angles) * min(
                length_m, face.position[0] / 2
            )
            start, end = np.round(camera.project(np.array([face.position, tip]))).astype(int)
            cv2.arrowedLine(image, start.tolist(), end.tolist(), colour, 2 * weight, cv2.LINE_AA)
