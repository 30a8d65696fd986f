"""Head gestures in Gazebo, from pixels, with gaze following on; and the mirror property."""

import math

import numpy as np
from mirrorhead_msgs.msg import Attention
from mirrorhead_msgs.srv import SetMode

from bench.goals._instructor import BUILT_IN, TAUGHT, Session
from bench.results import Result, at_least
from mirrorhead.files.stored import head_folder
from mirrorhead.goals.gestures import FILE_NAME
from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.goals.stream import replay
from mirrorhead.goals.track import Track
from mirrorhead_bringup.running import run_simulation

SEED = 100
# Speed and size are each up to this many times off those that were taught.
SPREAD = 1.45
# A pan/tilt head cannot roll, and teaching says so.
PERFORMABLE = ("nod", "shake", "circle", "eight")


def measure(full):
    sessions = range(SEED, SEED + (5 if full else 2))
    trials = np.concatenate([run_simulation(recognition, seed=seed) for seed in sessions])
    right, followed, delays_s = trials.T
    yield at_least(
        f"5 gestures at another speed and size: % right, of {len(trials)}", 100 * right.mean(), 95
    )
    share = 100 * followed.mean()
    yield Result("gestures that set off a follow, %", share, "< 5", bool(share < 5))
    yield Result("median s from a gesture's end to its name", np.nanmedian(delays_s))

    same, distances = np.concatenate([run_simulation(mirror, seed=s) for s in sessions[::2]]).T
    yield Result("gestures that the head did not perform", np.isnan(same).sum())
    same = same[~np.isnan(same)]
    yield at_least(
        f"own performance fed back: % the same goal, of {len(same)}", 100 * same.mean(), 95
    )
    yield Result("median PB distance from the goal performed", np.nanmedian(distances))


def recognition(stage, rounds=4):
    session = yield from Session.with_gestures_taught(stage)
    trials = []
    for name in stage.rng.permutation((BUILT_IN + TAUGHT) * rounds):
        yield from stage.mutual_gaze(0.4)
        first, start_s = len(stage.attention), stage.time_s
        end_s = yield from session.perform(name, SPREAD, rest_s=0.7)
        named = session.named_since(start_s)
        followed = any(message.state == Attention.FOLLOW for message in stage.attention[first:])
        delay_s = named[0][0] - end_s if named else math.nan
        trials.append(([goal for _, goal in named] == [name], followed, delay_s))
    return trials


def mirror(stage, rounds=2):
    """Gazebo's joint angles during each performance go to a recogniser with the same goals."""
    session = yield from Session.with_gestures_taught(stage)
    known = Repertoire.load(head_folder("gazebo") / FILE_NAME)
    yield from stage.call(SetMode, "planner/set_mode", SetMode.Request(mode="perform"))

    def performing():
        return stage.attention[-1].state == Attention.PERFORM

    trials = []
    for name in PERFORMABLE * rounds:
        yield from stage.mutual_gaze(0.7)
        yield from session.perform(name, 1.2, rest_s=0.0)
        if not (yield from stage.until(performing, 1.5)):
            trials.append((math.nan, math.nan))
            continue
        performed, start_s = stage.attention[-1].target, stage.time_s
        yield from stage.until(lambda: not performing(), 20)
        yield from stage.wait(0.5)
        times_s = np.arange(start_s, stage.time_s, 1 / 30)
        own = Track(times_s, [[*stage.robot_joints.at(time_s), 0] for time_s in times_s])
        named = [reading for _, reading in replay(known.expectations, own) if reading.recognized]
        same = [reading.recognized for reading in named] == [performed]
        distance = math.dist(named[0].belief.pb, known.pb(performed)) if same else math.nan
        trials.append((same, distance))
    return trials
