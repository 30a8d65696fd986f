"""The Biclops back end."""

import itertools
import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import Field, field_validator

from mirrorhead.errors import FileError
from mirrorhead.files.yaml_file import Section
from mirrorhead.heads.backend import BackendContext, HeadBackend, HeadFault, JointSample
from mirrorhead.heads.biclops import protocol
from mirrorhead.heads.biclops.axis import HOMING_MARK, LEAST_ACCELERATION, Axis, cycle_time_s
from mirrorhead.heads.biclops.cfg_file import CfgFile
from mirrorhead.heads.biclops.homing import AxisHoming
from mirrorhead.heads.biclops.link import LineSettings, PmdLink
from mirrorhead.heads.biclops.protocol import Op
from mirrorhead.heads.biclops.reader import PositionReader
from mirrorhead.heads.biclops.settings import (
    AxisSettings,
    axis_settings,
    line_settings,
    usable_line,
)
from mirrorhead.heads.description import HeadDescription, Joint
from mirrorhead.heads.serial_port import count_limits, require_signs

ROLES = ("Pan", "Tilt", "Verge")
FAMILIES = {2: "Navigator", 3: "Pilot"}
POWER_ON_LINE = LineSettings(9600)
LONGEST_BRAKING_S = 4.0


class Options(Section):
    type: str
    port: str
    config: Path
    baud: int | None = None
    counts_per_revolution: float | None = Field(default=None, gt=0)

    @field_validator("baud")
    @classmethod
    def _check_baud(cls, baud: int) -> int:
        if baud not in protocol.BAUD_CODES:
            raise ValueError(f"must be one of {', '.join(map(str, sorted(protocol.BAUD_CODES)))}")
        return baud


class BiclopsHead(HeadBackend):
    homed = False

    def __init__(self, head: HeadDescription, context: BackendContext) -> None:
        super().__init__(head, context)
        self._options = context.options(Options)
        require_signs(head, context)
        cfg = CfgFile(context.head_file.parent / self._options.config.expanduser())
        self.warnings = cfg.warnings
        self._settings = [
            self._fitted(joint, axis_settings(cfg, role))
            for joint, role in zip(head.joints, ROLES, strict=False)
        ]
        if len({settings.number for settings in self._settings}) < len(self._settings):
            raise FileError(cfg.network.path, "gives two axes the same axisNumber")
        self._limits = [
            count_limits(joint, settings.counts_per_turn / math.tau)
            for joint, settings in zip(head.joints, self._settings, strict=True)
        ]
        self._line = line_settings(cfg, self._options.baud)
        self._lines = _lines_to_try(self._line)
        self._link: PmdLink | None = None
        self._axes: list[Axis] = []
        self._targets: dict[int, int] = {}

    def probe(self) -> None:
        link = self._open(next(self._lines))
        self._lines = _lines_to_try(self._line)
        if link.line != self._line:
            link.switch_to(self._line)
            link = self._open(self._line)
        self._identify(link)
        link.call(Op.GET_HOST_IO_ERROR)
        cycle_s = cycle_time_s(link.read_confirmed(Op.GET_SAMPLE_TIME, 0))
        self._axes = [Axis(link, settings, cycle_s) for settings in self._settings]
        self._check_acceleration()
        self.homed = all(axis.homed for axis in self._axes)

    def connect(self) -> None:
        self.probe()
        self.stop()
        for axis in self._axes:
            axis.set_up()
            if not self.homed and not axis.motor_is_on:
                axis.relax()
        if self.homed:
            self._start_running()

    def read(self) -> JointSample | None:
        if not self.homed:
            self._axes[0].call(Op.GET_VERSION)
            return None
        if (reading := self._reader.read()) is None:
            return None
        time_s, counts = reading
        angles = (
            joint.from_device(count * math.tau / settings.counts_per_turn)
            for joint, settings, count in zip(self.head.joints, self._settings, counts, strict=True)
        )
        return JointSample(time_s, tuple(angles))

    def move(self, targets_rad: Sequence[float]) -> None:
        changed = 0
        for index, (axis, joint) in enumerate(zip(self._axes, self.head.joints, strict=True)):
            counts = joint.to_device(targets_rad[index]) * axis.settings.counts_per_turn / math.tau
            target = min(max(round(counts), self._limits[index][0]), self._limits[index][1])
            if index not in self._targets:  # A stop zeroes the velocity.
                axis.call(Op.SET_VELOCITY, axis.velocity_register(axis.settings.run.speed))
            if self._targets.get(index) != target:
                axis.call(Op.SET_POSITION, target)
                self._targets[index] = target
                changed |= 1 << axis.settings.number
        if changed:
            self._axes[0].link.call(Op.MULTI_UPDATE, 0, changed)

    def stop(self) -> None:
        self._stop(protocol.STOP_SMOOTH)

    def home(self) -> Generator[None, None, None]:
        self.homed = False
        for axis in self._axes:
            axis.call(Op.SET_JERK, HOMING_MARK)
        self.stop()
        self._wait_for_rest()
        measure_travel = self._options.counts_per_revolution is None
        for index in (*range(1, len(self._axes)), 0):
            homing = AxisHoming(self._axes[index], self._limits[index], self.context.clock)
            yield from homing.run(measure_travel=measure_travel or index == 2)
        self._start_running()
        self.homed = True

    def relax(self) -> None:
        for axis in self._axes:
            axis.relax()

    def close(self) -> None:
        if self._link:
            self._link.close()
        self._link = None

    def _fitted(self, joint: Joint, settings: AxisSettings) -> AxisSettings:
        """Run with the joint's speed and acceleration, once they are shown to suit the axis."""
        path, per_turn = self.context.head_file, settings.counts_per_turn
        per_degree, confirmed = per_turn / 360, self._options.counts_per_revolution
        if confirmed and settings.role != "verge" and abs(confirmed - per_turn) > 0.5:
            raise FileError(
                path,
                f"counts_per_revolution is {confirmed:g}, but the .cfg file gives {settings.role} "
                f"{per_turn:g}; remove it, and homing will measure which is right",
            )
        low, high = count_limits(joint, per_turn / math.tau)
        if low < settings.soft_limits[0] - 1 or high > settings.soft_limits[1] + 1:
            ends = (joint.from_device(end / per_turn * math.tau) for end in settings.soft_limits)
            allowed = "{:.1f} to {:.1f}".format(*sorted(map(math.degrees, ends)))
            raise FileError(path, f"{settings.role}: the .cfg file allows only {allowed} degrees")
        run = replace(
            settings.run,
            speed=joint.max_speed_deg_s * per_degree,
            acceleration=joint.max_acceleration_deg_s2 * per_degree,
        )
        for key, asked, most in (
            ("max_speed_deg_s", run.speed, settings.run.speed),
            ("max_acceleration_deg_s2", run.acceleration, settings.run.acceleration),
        ):
            if asked > most * (1 + 1e-6):
                cause = f"the .cfg file's run profile allows only {most / per_degree:g}"
                raise FileError(path, f"{settings.role}.{key}: {cause}")
        return replace(settings, run=run)

    def _open(self, line: LineSettings) -> PmdLink:
        self._link = PmdLink(self.context, self._options.port, line)
        self._link.synchronise()
        return self._link

    def _identify(self, link: PmdLink) -> None:
        family, axis_count = link.version >> 28 & 0xF, link.version >> 20 & 0xF
        if family not in FAMILIES:
            raise HeadFault(
                f"the chip's family, {family}, is not supported: use a Navigator or Pilot"
            )
        if max(settings.number for settings in self._settings) >= axis_count:
            raise HeadFault(f"the chip has only {axis_count} axes: correct axisNumber in the .cfg")
        self.identity = f"a PMD {FAMILIES[family]} with {axis_count} axes at {link.line.baud} baud"

    def _check_acceleration(self) -> None:
        for axis in self._axes:
            if axis.acceleration_register(axis.settings.run.acceleration) < LEAST_ACCELERATION:
                raise HeadFault(
                    f"the chip cannot accelerate {axis.settings.role} that gently: "
                    "raise its max_acceleration_deg_s2 and restart"
                )

    def _stop(self, mode: int) -> None:
        self._targets.clear()
        for axis in self._axes:
            axis.call(Op.SET_STOP_MODE, mode)
        mask = sum(1 << settings.number for settings in self._settings)
        self._axes[0].link.call(Op.MULTI_UPDATE, 0, mask)

    def _wait_for_rest(self) -> None:
        clock = self.context.clock
        deadline_s = clock.monotonic() + LONGEST_BRAKING_S
        while any(axis.in_motion for axis in self._axes):
            if clock.monotonic() > deadline_s:
                self._stop(protocol.STOP_ABRUPT)
                break

    def _start_running(self) -> None:
        for axis in self._axes:
            axis.load(axis.settings.run)
        self._wait_for_rest()
        for axis in self._axes:
            axis.hold()
        self._targets.clear()
        self._reader = PositionReader(self._axes, self.context.clock)


def _lines_to_try(wanted: LineSettings) -> Iterator[LineSettings]:
    """The chip keeps a rate until it is reset. The likely ones recur, to reconnect quickly."""
    likely = list(dict.fromkeys((wanted, POWER_ON_LINE)))
    others = [usable_line(baud) for baud in protocol.BAUD_CODES if baud > POWER_ON_LINE.baud]
    return itertools.cycle(line for other in others for line in (*likely, other))
