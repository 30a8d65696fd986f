"""Head gestures: their states, and the nod and shake that are known untaught."""

import math

import numpy as np

from mirrorhead.errors import MirrorheadError
from mirrorhead.goals.calibration import Calibration
from mirrorhead.goals.metric import Metric
from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.goals.track import Track
from mirrorhead.goals.track_file import HEAD_ANGLES

FILE_NAME = "gestures.json"
FEATURES = HEAD_ANGLES
REST_RADIUS_RAD = math.radians(2)
LEAD_S = 0.15
# From a camera that turns faster, the errors of a head pose can look like a gesture.
STEADY_CAMERA_RAD_S = math.radians(25)


def no_gestures() -> Repertoire:
    """For yaw, pitch and roll in radians. Where the head points counts for nothing."""
    metric = Metric(
        tick_s=1 / 30,
        centre=np.zeros(3),
        weights=np.full(3, 1 / math.radians(10)),
        smoothing_ticks=1.5,
        usual_speed=0.075,
    )
    calibration = Calibration(
        position_weight=0, unexplained_in_streams=0.4, sharpness=5, strokes_are_looks=True
    )
    return Repertoire(
        features=FEATURES, preset=True, distinct=0.08, metric=metric, calibration=calibration
    )


def built_in_gestures() -> Repertoire:
    nods = [_swings(strokes, "pitch", 11, one_sided=True) for strokes in (4, 6)]
    nods.append(_swings(4, "pitch", 6, one_sided=False))
    shakes = [_swings(n, "yaw", side * 11, one_sided=False) for n in (4, 3) for side in (1, -1)]
    goals = ["nod"] * len(nods) + ["shake"] * len(shakes)
    return no_gestures().fit(nods + shakes, goals)


def trimmed(clip: Track, name: str) -> Track:
    """Without the stillness before and after the gesture."""
    left, back = (
        clip.times_s[np.linalg.norm(clip.states - end, axis=1) > REST_RADIUS_RAD]
        for end in clip.states[[0, -1]]
    )
    if not (len(left) and len(back)):
        raise MirrorheadError(f"the head does not move in {name}")
    inside = (clip.times_s >= left[0] - LEAD_S) & (clip.times_s <= back[-1] + LEAD_S)
    return Track(clip.times_s[inside], clip.states[inside]) if inside.sum() > 3 else clip


def _swings(count: int, feature: str, degrees: float, *, one_sided: bool) -> Track:
    """Strokes of about a quarter of a second, each easing from one turning point to the next."""
    if one_sided:
        points = [degrees * (i % 2) for i in range(count + 1)]
    else:
        points = [0, *(degrees * (-1) ** i for i in range(count)), 0]
    strokes = np.linspace(0, len(points) - 1, 8 * (len(points) - 1) + 1)
    eased = np.floor(strokes) + (1 - np.cos(np.pi * (strokes % 1))) / 2
    states = np.zeros((len(strokes), len(FEATURES)))
    states[:, FEATURES.index(feature)] = np.radians(np.interp(eased, range(len(points)), points))
    return Track.evenly(states, 0.26 * (len(points) - 1))
