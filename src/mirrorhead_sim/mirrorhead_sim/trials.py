"""The gaze-following trial: what the instructor does, and how the robot's answer is scored."""

import math
from dataclasses import dataclass

import numpy as np
from mirrorhead_msgs.msg import Attention

from mirrorhead.arrays import Floats
from mirrorhead.attention.scene_file import ELSEWHERE
from mirrorhead.geometry.facing import direction_from_facing
from mirrorhead.geometry.rotations import angle_between
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_sim.stage import Stage, Steps

DWELL_S = 0.5
PATIENCE_S = 3.0
PATIENCE_AFTER_CHANGE_S = 7.0
ON_TARGET_RAD = math.radians(5)
UNLISTED_CLEARANCE_RAD = math.radians(15)


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One row of report.json, where docs/simulation.md defines each field."""

    target: str
    chosen: str | None
    gaze_error_deg: float | None
    pointing_error_deg: float | None
    lag_s: float | None
    dwells: tuple[str, ...]
    first_thought: str | None
    eyes_closed: bool
    start_s: float
    turn_end_s: float
    end_s: float

    @property
    def right(self) -> bool:
        return self.dwells[:1] == (() if self.eyes_closed else (self.target,))


@dataclass(frozen=True)
class _Dwell:
    name: str
    joints: Floats


def gaze_trial(stage: Stage) -> Steps[Trial]:
    """From mutual gaze, look at something until the robot has dwelt on it or patience ends.

    The draws do not depend on the robot, so one seed gives the same trials to any stack.
    """
    instructor, rng, options = stage.instructor, stage.rng, stage.scene.instructor
    name, point = _pick_unlisted(stage) if rng.random() < options.unlisted_looks else _pick(stage)
    eyes_closed = rng.random() < options.closed_eyes
    changes_mind = rng.random() < options.changes_of_mind and len(stage.scene.targets) > 1
    yield from stage.mutual_gaze(rng.uniform(0.5, 0.9))
    if eyes_closed:
        instructor.close_eyes()
        yield from stage.wait(0.3)

    start_s, first_message, first_thought = stage.time_s, len(stage.attention), None
    if changes_mind:
        first_thought, first_point = _pick(stage, but_not=name)
        first_end_s = instructor.look_at(first_point, start_s)
        yield from stage.wait((first_end_s - start_s) * rng.uniform(0.3, 0.9))
    turn_end_s = instructor.look_at(point, stage.time_s)

    dwells: list[_Dwell] = []
    deadline_s = turn_end_s + (PATIENCE_AFTER_CHANGE_S if changes_mind else PATIENCE_S)
    while dwell := (yield from _next_dwell(stage, deadline_s, dwells)):
        dwells.append(dwell)
        if dwell.name == name or not changes_mind:
            break
    instructor.close_eyes(False)

    pointing_rad = stage.pointing_error_rad(point, dwells[0].joints) if dwells else None
    arrival_s = _arrival_s(stage, point, start_s)
    return Trial(
        target=name,
        chosen=next((dwell.name for dwell in dwells if dwell.name != ELSEWHERE), None),
        gaze_error_deg=_gaze_error_deg(stage, stage.attention[first_message:]),
        pointing_error_deg=None if pointing_rad is None else math.degrees(pointing_rad),
        lag_s=None if arrival_s is None else round(arrival_s - turn_end_s, 3),
        dwells=tuple(dwell.name for dwell in dwells),
        first_thought=first_thought,
        eyes_closed=eyes_closed,
        start_s=start_s,
        turn_end_s=turn_end_s,
        end_s=stage.time_s,
    )


def summarize(trials: list[Trial]) -> dict[str, float | None]:
    """The mean pointing error is over the right trials, and a lag of never counts as infinite."""
    right = [trial for trial in trials if trial.right]
    pointing = [t.pointing_error_deg for t in right if t.pointing_error_deg is not None]
    gaze = [t.gaze_error_deg for t in trials if t.gaze_error_deg is not None]
    lags = [math.inf if t.lag_s is None else t.lag_s for t in trials if not t.eyes_closed]
    lag_s = float(np.median(lags)) if lags else math.inf
    return {
        "right_share": len(right) / len(trials) if trials else None,
        "mean_pointing_error_deg": float(np.mean(pointing)) if pointing else None,
        "mean_gaze_error_deg": float(np.mean(gaze)) if gaze else None,
        "median_lag_s": lag_s if math.isfinite(lag_s) else None,
    }


def _pick(stage: Stage, but_not: str = "") -> tuple[str, Floats]:
    """The instructor favours salient targets, unless they have preferences of their own."""
    targets, preferences = stage.scene.targets, stage.scene.instructor.preferences
    names = [name for name in targets if name != but_not]
    weights = np.array([preferences.get(name, targets[name].saliency) for name in names]) + 1e-12
    name = names[stage.rng.choice(len(names), p=weights / weights.sum())]
    return name, np.array(targets[name].position)


def _pick_unlisted(stage: Stage) -> tuple[str, Floats]:
    """A point on the table that is clear of the targets and the robot, if there is one."""
    eyes = np.array(stage.scene.instructor.position)
    taken = [stage.instructor.robot_eye, *(t.position for t in stage.scene.targets.values())]
    height = stage.scene.table_height_m
    points = stage.rng.uniform(
        (0.25 * eyes[0], -0.45, height), (0.65 * eyes[0], 0.45, height), (50, 3)
    )

    def clearance_rad(point: Floats) -> float:
        nearest = min(angle_between(point - eyes, other - eyes) for other in taken)
        return min(nearest, UNLISTED_CLEARANCE_RAD)

    return ELSEWHERE, max(points, key=clearance_rad)


def _next_dwell(stage: Stage, deadline_s: float, earlier: list[_Dwell]) -> Steps[_Dwell | None]:
    """The planner names what it means; Gazebo's joints decide whether the head rests."""
    meant, since_s = "", stage.time_s
    while stage.time_s < deadline_s or (meant and stage.time_s < deadline_s + PATIENCE_S):
        if (now_meant := stage.attention[-1].target if stage.attention else "") != meant:
            meant, since_s = now_meant, stage.time_s
        is_new = meant and not (earlier and earlier[-1].name == meant)
        if is_new and stage.time_s >= since_s + DWELL_S and stage.robot_has_rested(DWELL_S):
            return _Dwell(meant, stage.robot_joints.at(stage.time_s - DWELL_S / 2))
        yield
    return None


def _arrival_s(stage: Stage, point: Floats, start_s: float) -> float | None:
    steps = zip(*stage.robot_joints.between(start_s, stage.time_s), strict=True)
    arrivals = (t for t, joints in steps if stage.pointing_error_rad(point, joints) < ON_TARGET_RAD)
    return next(map(float, arrivals), None)


def _gaze_error_deg(stage: Stage, attention: list[Attention]) -> float | None:
    """Between the last estimate before the robot committed and the true gaze in that image."""
    commit = next((message for message in attention if message.target), None)
    if commit is None:
        return None
    commit_s = seconds_from_stamp(commit.header.stamp)
    for message in reversed(stage.head_poses):
        for estimate in estimates_from_message(message):
            if estimate.instructor and estimate.time_s <= commit_s:
                rays = direction_from_facing(
                    np.array([estimate.gaze, stage.posture_at(estimate.time_s).gaze])
                )
                return math.degrees(angle_between(*rays))
    return None
