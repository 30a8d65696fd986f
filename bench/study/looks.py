"""The coded looks against the simulator's truth."""

from collections.abc import Iterator

import numpy as np

from bench.results import Result, at_least
from bench.study._runs import runs
from bench.study._truth import score
from mirrorhead.study.coding import Coding
from mirrorhead.study.recorded import read_session


def measure(full: bool) -> Iterator[Result]:
    for mount, name in (("fixed", "fixed camera"), ("head", "camera on the head")):
        person, robot, extra = [], [], 0
        for run in runs(mount, full):
            coding = Coding.of(read_session(run.recording))
            start_s, end_s = coding.session.span_s
            person += score(run.person, coding.person, (start_s, end_s))
            robot += score(run.robot, coding.robot, (start_s, end_s))
            extra += sum(
                not any(
                    t.target == look.target
                    and t.onset_s < look.offset_s
                    and look.onset_s < t.offset_s
                    for t in run.person
                )
                for look in coding.person
            )
        yield Result(f"{name}: true looks of the person", len(person))
        yield Result(f"{name}: true looks of the robot", len(robot))
        yield at_least(
            f"{name}: all looks right, both edges within 100 ms (%)", _percent(person + robot), 95
        )
        yield Result(f"{name}: the person's alone (%)", _percent(person))
        yield Result(f"{name}: the robot's alone (%)", _percent(robot))
        yield Result(
            f"{name}: the person's with the right target (%)",
            100 * np.mean([row["right"] for row in person]),
        )
        if mount == "head":
            in_view = [
                row["right"] and row["timely"][list(row["true"].in_view)].all()
                for row in person + robot
            ]
            yield at_least(
                f"{name}: all looks right, edges in view within 100 ms (%)",
                100 * np.mean(in_view),
                95,
            )
        errors_s = [np.abs(row["errors_s"][row["seen"]]) for row in person if row["right"]]
        yield Result(
            f"{name}: median error of the person's seen edges (ms)",
            1e3 * np.median(np.concatenate(errors_s)),
        )
        yield Result(f"{name}: coded looks of the person that match no true one", extra)


def _percent(rows: list[dict]) -> float:
    return 100 * np.mean([row["right"] and row["timely"].all() for row in rows])
