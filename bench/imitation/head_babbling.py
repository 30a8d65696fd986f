"""The pointing error of a worn head while it follows gaze, before and after it has babbled."""

import math
from collections.abc import Iterable

from mirrorhead_msgs.action import Babble
from rclpy.action import ActionClient

from bench.imitation._head import FIRST_SEED, play_trials, variant
from bench.results import Result, at_most
from mirrorhead.errors import MirrorheadError
from mirrorhead_bringup.graph import GAZEBO_HEAD
from mirrorhead_bringup.running import run_simulation
from mirrorhead_sim.stage import Stage, Steps
from mirrorhead_sim.trials import summarize

TIMEOUT_S = 120.0


def measure(full: bool) -> Iterable[Result]:
    count = 20 if full else 6

    def script(stage: Stage) -> Steps[tuple[float, float, float]]:
        before = yield from _pointing_error_deg(stage, count)
        start_s = stage.time_s
        yield from _babble(stage)
        duration_s = stage.time_s - start_s
        return before, duration_s, (yield from _pointing_error_deg(stage, count))

    with variant(GAZEBO_HEAD, "backend", gain=1.15, backlash_deg=2.0) as head:
        before, duration_s, after = run_simulation(script, head=head, seed=FIRST_SEED)
    label = "gain error of 15% and backlash of 2 deg"
    yield Result(f"{label}: pointing error before babbling, deg", before)
    yield at_most(f"{label}: pointing error after babbling, deg", after, 1)
    yield Result(f"{label}: time spent babbling, s", duration_s)


def _pointing_error_deg(stage: Stage, count: int) -> Steps[float]:
    error_deg = summarize((yield from play_trials(stage, count)))["mean_pointing_error_deg"]
    return math.inf if error_deg is None else error_deg


def _babble(stage: Stage) -> Steps[None]:
    stage.instructor.look_at_robot(stage.time_s)
    client = ActionClient(stage.node, Babble, "planner/babble")
    yield from stage.until(client.server_is_ready, TIMEOUT_S)
    sent = client.send_goal_async(Babble.Goal())
    yield from stage.until(sent.done, TIMEOUT_S)
    ended = sent.result().get_result_async()
    if not (yield from stage.until(ended.done, TIMEOUT_S)):
        raise MirrorheadError(f"babbling did not end in {TIMEOUT_S:g} s")
    if not ended.result().result.success:
        raise MirrorheadError(ended.result().result.message)
