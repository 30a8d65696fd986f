"""Speed, steadiness and ids on real clips, beside FaceMesh in tracking mode."""

import time

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from bench.perception._peer import facemesh
from bench.results import Result, at_most, data_folder
from mirrorhead.perception.recordings import PoseReader
from mirrorhead.perception.sources import Video

REST_RAD_PER_FRAME = np.radians(5) / 30
TURN_RAD_PER_FRAME = np.radians(20) / 30
REPEATS = 3


def measure(full):
    cv2.setNumThreads(1)
    folder = data_folder() / "video"
    signing, turning = sorted(folder.glob("signing-*")), sorted(folder.glob("head-pose-*"))
    clips = [list(Video(str(path))) for path in signing]
    # A clip's first frame is a search, not a tracked frame, for both.
    tracked = np.concatenate([np.arange(len(clip)) > 0 for clip in clips])
    our_ms, their_ms = [], []
    for _ in range(REPEATS):
        runs = [_run(clip) for clip in clips]
        theirs, seconds = facemesh("video", signing)
        our_ms.append(1e3 * np.concatenate([run[2] for run in runs])[tracked].mean())
        their_ms.append(1e3 * seconds[tracked].mean())
    yield Result("CPU per tracked 640x480 frame, ms", min(our_ms))
    yield Result("FaceMesh: CPU per tracked 640x480 frame, ms", min(their_ms))
    yield at_most("CPU per tracked frame, share of FaceMesh's", min(our_ms) / min(their_ms), 0.5)

    ours = np.concatenate([run[0] for run in runs])
    parts = np.split(theirs, np.flatnonzero(~tracked)[1:])
    # Rest and turns are judged on the peer's own angles, smoothed without delay.
    smooth = np.concatenate([uniform_filter1d(part, 7, axis=0, mode="nearest") for part in parts])
    speed = np.linalg.norm(_steps(smooth), axis=1)
    resting, moving = tracked & (speed < REST_RAD_PER_FRAME), tracked & (speed > TURN_RAD_PER_FRAME)
    our_jitter, their_jitter = (_rms_deg(_steps(angles)[resting]) for angles in (ours, theirs))
    yield Result("jitter at rest, deg between frames", our_jitter)
    yield Result("FaceMesh: jitter at rest, deg between frames", their_jitter)
    yield at_most("jitter at rest, share of FaceMesh's", our_jitter / their_jitter, 0.5)
    lag = lag_frames(_steps(ours), _steps(theirs), moving)
    yield at_most("lag behind FaceMesh in turns, frames", lag, 1)

    runs += [_run(list(Video(str(path)))) for path in turning]
    people = [2 if "and" in path.name else 1 for path in (*signing, *turning)]
    extra = sum(abs(len(run[1]) - count) for run, count in zip(runs, people, strict=True))
    yield at_most("ids more or fewer than people, in all clips", extra, 0)
    large = [
        type(f)(cv2.resize(f.pixels, None, fx=2.25, fy=2.25), f.index, f.time_s) for f in clips[0]
    ]
    yield Result("CPU per tracked 1440x1080 frame, ms", 1e3 * _run(large)[2][1:].mean())
    yield Result("CPU per frame of a fast turn at 12 fps, ms", 1e3 * runs[-2][2][1:].mean())


def lag_frames(late, reference, chosen):
    """The delay of ``reference`` that matches ``late`` best, at the ``chosen`` frames."""
    frames, delays = np.arange(len(late)), np.arange(-3, 3.01, 0.05)
    late, reference = uniform_filter1d(late, 3, axis=0), uniform_filter1d(reference, 3, axis=0)

    def mismatch(delay):
        delayed = np.column_stack([np.interp(frames - delay, frames, axis) for axis in reference.T])
        return -np.corrcoef(late[chosen].ravel(), delayed[chosen].ravel())[0, 1]

    return min(delays, key=mismatch)


def _run(frames):
    """The first face's angles, all ids, and CPU seconds for each frame."""
    angles, ids, seconds = [], set(), []
    posed_frames = PoseReader().video(iter(frames))
    for _ in frames:
        started = time.process_time()
        posed = next(posed_frames)
        seconds.append(time.process_time() - started)
        angles.append(posed.estimates[0].angles[:2] if posed.estimates else (np.nan, np.nan))
        ids |= {face.face for face in posed.faces}
    return np.array(angles), ids, np.array(seconds)


def _steps(angles):
    return np.diff(angles, axis=0, prepend=angles[:1])


def _rms_deg(steps):
    return np.degrees(np.sqrt((steps**2).sum(1).mean()))
