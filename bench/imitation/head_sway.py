"""False follows while the instructor faces the robot, sways and blinks."""

from collections.abc import Iterable
from itertools import groupby

from bench.imitation._head import FIRST_SEED, SCENES, variant
from bench.results import Result
from mirrorhead_bringup.running import run_simulation
from mirrorhead_sim.stage import Stage, Steps


def measure(full: bool) -> Iterable[Result]:
    for sway_deg in (0.7, 2.0):
        yield from measure_sway(sway_deg, minutes=5 if full else 1)


def measure_sway(sway_deg: float, minutes: float) -> Iterable[Result]:
    def script(stage: Stage) -> Steps[list[str]]:
        yield from stage.mutual_gaze()
        yield from stage.wait(60 * minutes)
        return [state for state, _ in groupby(message.state for message in stage.attention)]

    with variant(SCENES / "default.yaml", "instructor", sway_deg=sway_deg) as scene:
        states = run_simulation(script, scene=scene, seed=FIRST_SEED)
    rate = states.count("follow") / minutes
    name = f"false follows a minute, sway of {sway_deg:g} deg, {minutes:g} min"
    yield Result(name, rate, "< 1", rate < 1 and "watch" in states)
