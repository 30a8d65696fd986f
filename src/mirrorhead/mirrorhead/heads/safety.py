"""The checks on every command, and the stop that outlives the driver."""

import math
from collections.abc import Sequence
from typing import ClassVar

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.files.stored import Stored, head_folder
from mirrorhead.heads.description import HeadDescription


class CommandRefused(MirrorheadError):
    """The command has no effect at all."""


def checked_targets(
    head: HeadDescription, names: Sequence[str], positions_rad: Sequence[float]
) -> dict[int, float]:
    """Return targets by joint index, clamped to the limits, or raise CommandRefused."""
    known = [joint.name for joint in head.joints]
    if not names or len(names) != len(positions_rad):
        raise CommandRefused(f"it has {len(names)} joint names and {len(positions_rad)} positions")
    targets: dict[int, float] = {}
    for name, position in zip(names, positions_rad, strict=True):
        if name not in known:
            raise CommandRefused(f"{name!r:.40} is not one of the joints {', '.join(known)}")
        # Clamping a fault upstream, or degrees, would send the head to its limit at full speed.
        if not abs(position) <= math.tau:
            raise CommandRefused(f"{name} is not an angle in radians within one turn")
        index = known.index(name)
        if index in targets:
            raise CommandRefused(f"{name} is named twice")
        targets[index] = head.joints[index].clamp(position)
    return targets


def check_reachable(head: HeadDescription, targets_rad: Sequence[float]) -> None:
    """Raise CommandRefused unless the first joints can take these very angles."""
    for joint, target in zip(head.joints, targets_rad, strict=False):
        if not math.isclose(joint.clamp(target), target, abs_tol=1e-9):
            raise CommandRefused(
                f"it needs {joint.name} at {math.degrees(target):.1f} degrees, outside its limits "
                f"of {joint.min_deg:g} to {joint.max_deg:g}"
            )


class _StopFile(Stored):
    KIND: ClassVar[str] = "stop"


class StopLatch:
    """A real head's latch is a file, so that restarting the driver does not resume it."""

    def __init__(self, head_name: str, *, stored: bool) -> None:
        self._path = head_folder(head_name) / "driver" / "stopped.json" if stored else None
        self.is_set = bool(self._path and self._path.exists())

    def store(self) -> None:
        if self._path and self.is_set:
            _StopFile().save(self._path)

    def clear(self) -> None:
        try:
            if self._path and self._path.exists():
                self._path.unlink()
        except OSError as error:
            raise FileError(str(self._path), f"cannot be removed: {error.strerror}") from error
        self.is_set = False
