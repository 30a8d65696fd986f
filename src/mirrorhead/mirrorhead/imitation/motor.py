"""What a head's commands really do, and the command that reaches a wanted angle.

Each axis has a row of the gaze grid as its actions. The forward model is a Gaussian around where
each one lands, not a table of counts, since a cell is coarser than the precision that is needed.
"""

import math
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, model_validator

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.stored import Stored
from mirrorhead.imitation.inverse import action_posterior

CELL_RAD = math.radians(2.0)
COMMANDS_RAD = np.arange(-400, 401) * CELL_RAD
MIN_GAIN, MAX_GAIN = 0.5, 2.0
MAX_OFFSET_RAD = math.radians(45.0)
MAX_BACKLASH_RAD = math.radians(15.0)
# An error this small does not reverse the motor, which would only rattle it through the backlash.
REVERSAL_RAD = math.radians(0.3)


class AxisModel(BaseModel):
    """An axis lands at gain * command + offset + bend(command) - direction * backlash / 2.

    Gain, offset and backlash are shared by all cells. ``bend_rad`` holds what the cells at
    ``bend_at_rad`` do differently.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    gain: float = Field(default=1.0, ge=MIN_GAIN, le=MAX_GAIN)
    offset_rad: float = Field(default=0.0, ge=-MAX_OFFSET_RAD, le=MAX_OFFSET_RAD)
    backlash_rad: float = Field(default=0.0, ge=-MAX_BACKLASH_RAD, le=MAX_BACKLASH_RAD)
    scatter_rad: float = Field(default=0.0, ge=0)
    bend_at_rad: tuple[float, ...] = (0.0,)
    bend_rad: tuple[float, ...] = (0.0,)

    @model_validator(mode="after")
    def _check_bend(self) -> Self:
        if not 0 < len(self.bend_rad) == len(self.bend_at_rad):
            raise ValueError("bend_rad needs a value for each of bend_at_rad")
        if min(np.diff(self.bend_at_rad), default=1) <= 0 or max(np.abs(self.bend_rad)) > 0.5:
            raise ValueError("bend_at_rad must rise, and bend_rad must be within 0.5")
        return self

    def landing(self, command_rad: ArrayLike, direction: ArrayLike) -> Floats:
        """Where a command leaves the axis, after a move upwards (+1) or downwards (-1)."""
        command = np.asarray(command_rad, dtype=float)
        bend = np.interp(command, self.bend_at_rad, self.bend_rad)
        lost = np.multiply(direction, self.backlash_rad / 2)
        return self.gain * command + self.offset_rad + bend - lost


class MotorModel(Stored):
    """The forward model of a head. Before babbling it takes each command at its word."""

    KIND: ClassVar[str] = "motor_model"

    pan: AxisModel = AxisModel()
    tilt: AxisModel = AxisModel()

    def describe(self) -> str:
        return "; ".join(
            f"{name}: gain {axis.gain:.3f}, offset {math.degrees(axis.offset_rad):.1f} deg, "
            f"backlash {math.degrees(axis.backlash_rad):.1f} deg"
            for name, axis in (("pan", self.pan), ("tilt", self.tilt))
        )


class Aimer:
    """The inverse model of a head. It remembers which way each axis last went."""

    def __init__(self, model: MotorModel) -> None:
        self.model = model
        axes = (model.pan, model.tilt)
        self._landings = np.array([axis.landing(COMMANDS_RAD, 0) for axis in axes])
        self._lost = np.array([axis.backlash_rad / 2 for axis in axes])
        self._width = np.array([[axis.gain * CELL_RAD] for axis in axes])
        self._direction = np.zeros(2)

    def command_for(self, wanted_rad: ArrayLike, current_rad: ArrayLike) -> Floats:
        """The pan and tilt to send, so that the head gets from where it is to where it is wanted.

        This is the mean of Eq. 1 over the grid's commands, which falls between cells.
        """
        wanted = np.asarray(wanted_rad, dtype=float)
        error = wanted - np.asarray(current_rad, dtype=float)
        if not (np.isfinite(error).all() and np.abs(wanted).max() <= math.tau):
            raise MirrorheadError(f"cannot aim from {current_rad!r} at {wanted} (radians)")
        self._direction = np.where(np.abs(error) > REVERSAL_RAD, np.sign(error), self._direction)
        miss = self._landings - (wanted + self._direction * self._lost)[:, None]
        surprise = 0.5 * (miss / self._width) ** 2
        likelihood = np.exp(-np.minimum(surprise - surprise.min(axis=1, keepdims=True), 100))
        return action_posterior(likelihood) @ COMMANDS_RAD
