"""One axis of the motion processor: its units, its set-up, and holding it without a jump."""

import zlib
from dataclasses import dataclass

from mirrorhead.heads.biclops import protocol
from mirrorhead.heads.biclops.link import PmdLink
from mirrorhead.heads.biclops.protocol import Op
from mirrorhead.heads.biclops.settings import AxisSettings, Tuning

FIXED_POINT = 65536
LEAST_ACCELERATION = 2
CYCLE_STEP_US = 51.2
HOMING_MARK = 1


def cycle_time_s(reported_us: int) -> float:
    """The chip reports whole microseconds of a time that is a multiple of 51.2."""
    return round(reported_us / CYCLE_STEP_US) * CYCLE_STEP_US * 1e-6


@dataclass(frozen=True)
class Axis:
    link: PmdLink
    settings: AxisSettings
    cycle_s: float

    def call(self, op: Op, value: int = 0) -> int:
        return self.link.call(op, self.settings.number, value)

    def get(self, op: Op) -> int:
        return self.link.read_confirmed(op, self.settings.number)

    # Both round down, so that the profile never exceeds what was asked for.
    def velocity_register(self, counts_s: float) -> int:
        return max(int(counts_s * self.cycle_s * FIXED_POINT), 1)

    def acceleration_register(self, counts_s2: float) -> int:
        return int(counts_s2 * self.cycle_s**2 * FIXED_POINT)

    @property
    def motor_is_on(self) -> bool:
        return bool(self.call(Op.GET_ACTIVITY_STATUS) & protocol.ACTIVITY_MOTOR_ON)

    @property
    def in_motion(self) -> bool:
        return bool(self.call(Op.GET_ACTIVITY_STATUS) & protocol.ACTIVITY_IN_MOTION)

    @property
    def homed(self) -> bool:
        """The vendor's flag is also left set by a failed homing, so ours must be there too."""
        flagged = self.call(Op.GET_CAPTURE_SOURCE) == protocol.CAPTURE_HOME
        return flagged and self.call(Op.GET_JERK) == self.homed_mark

    @property
    def homed_mark(self) -> int:
        """Kept in the jerk register, which a trapezoid does not use and a reset clears."""
        s = self.settings
        meaning = (s.role, s.counts_per_turn, s.homing_mode, s.has_index, s.home_offset)
        return zlib.crc32(repr(meaning).encode()) >> 2 | 1 << 30

    def set_up(self) -> None:
        self.call(Op.SET_AXIS_OUT_SOURCE, self.settings.number)
        self.call(Op.SET_LIMIT_SWITCH_MODE, self.settings.has_limit_switches)
        self.call(Op.SET_OUTPUT_MODE, self.settings.output_mode)
        self.call(Op.SET_PROFILE_MODE, 0)
        self.call(Op.SET_AXIS_MODE, 1)
        self.disarm()

    def disarm(self) -> None:
        self.call(Op.SET_BREAKPOINT, 0)

    def load(self, tuning: Tuning) -> None:
        for op, value in tuning.servo_filter:
            self.call(op, value)
        acceleration = self.acceleration_register(tuning.acceleration)
        self.call(Op.SET_ACCELERATION, max(acceleration, LEAST_ACCELERATION))
        self.call(Op.SET_DECELERATION, 0)
        self.call(Op.SET_AUTO_STOP_MODE, 1)

    def hold(self) -> int:
        """Close the loop on the present position of an axis at rest, and return that position."""
        position = self.get(Op.GET_ACTUAL_POSITION)
        self.call(Op.RESET_EVENT_STATUS, 0)
        self.call(Op.SET_POSITION, position)
        self.call(Op.SET_VELOCITY, 0)
        self.call(Op.CLEAR_POSITION_ERROR)
        self.call(Op.UPDATE)
        self._switch_amplifier(on=True)
        self.call(Op.SET_MOTOR_MODE, 1)
        return position

    def relax(self) -> None:
        self._switch_amplifier(on=False)
        self.call(Op.SET_MOTOR_MODE, 0)

    def _switch_amplifier(self, *, on: bool) -> None:
        ours = (
            protocol.SIGNAL_HOME
            | protocol.SIGNAL_LIMITS
            | protocol.SIGNAL_INVERT_MOTOR
            | protocol.SIGNAL_AMPLIFIER
        )
        sense = self.get(Op.GET_SIGNAL_SENSE) & ~ours | self.settings.signal_sense
        if on == self.settings.amplifier_active_low:
            sense |= protocol.SIGNAL_AMPLIFIER
        self.call(Op.SET_SIGNAL_SENSE, sense)
