"""Codes what the robot looked at, from its measured joints and not from what it meant to do."""

import math

import numpy as np
from scipy.special import softmax

from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.study.looks import PERSON, Look, Trace
from mirrorhead.study.session import Session

# A real head reports 8 to 15 times a second.
MAX_GAP_S = 0.6
TARGET_SD_RAD = math.radians(2)
# The head lets a face wander before it turns, and a face is wider than a point.
FACE_SD_RAD = math.radians(4)
ELSEWHERE_SDS = 3.0


def robot_looks(session: Session) -> list[Look]:
    if session.head is None:
        return []
    trace = Trace(session.joints["time_s"], session.joints["angles"], MAX_GAP_S)
    if not len(trace.rests):
        return []
    seen = session.frames["face"] > 0
    seen_s, faces = session.frames["time_s"][seen], session.frames["position"][seen]
    middles_s = trace.times_s[trace.rests.sum(axis=1) // 2]
    points = [scene.positions for _, scene in session.scenes]
    targets, confidences = [], []
    for joints, time_s, index in zip(
        trace.centres(trace.angles), middles_s, session.scene_indices(middles_s), strict=True
    ):
        face = faces[max(np.searchsorted(seen_s, time_s) - 1, 0) :][:1]
        names = [*session.scenes[index][1].targets, *[PERSON] * len(face), ELSEWHERE]
        rays = session.head.gaze_pose(*joints).from_parent(np.vstack([points[index], face]))
        errors = np.arctan2(np.hypot(rays[:, 1], rays[:, 2]), rays[:, 0])
        errors /= np.repeat([TARGET_SD_RAD, FACE_SD_RAD], [len(points[index]), len(face)])
        posterior = softmax(-(np.append(errors, ELSEWHERE_SDS) ** 2) / 2)
        targets.append(names[posterior.argmax()])
        confidences.append(posterior.max())
    return trace.looks(ROBOT, targets, np.array(confidences), np.ones(2))
