"""What the serial back ends share: opening a port, and telling when a reading was taken."""

import errno
import math
import os
import termios
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

import serial

from mirrorhead.errors import FileError
from mirrorhead.heads.backend import BackendContext, LinkError, PortError
from mirrorhead.heads.description import HeadDescription, Joint

# What pyserial raises when the device goes away.
PORT_ERRORS = (OSError, termios.error)
STAMP_DOUBT_S = 0.025


def open_port(context: BackendContext, name: str, **settings: Any) -> serial.Serial:
    """Open a port for this process alone, or raise PortError with what to do."""
    try:
        port = context.open_port(name, exclusive=True, write_timeout=0, **settings)
    except (*PORT_ERRORS, ValueError) as error:
        raise PortError(f"{name} {_explain(Path(name), error)}") from error
    # An FTDI adapter otherwise holds each reply back for up to 16 ms.
    with suppress(ValueError, NotImplementedError):
        port.set_low_latency_mode(True)
    return port


def close_port(port: serial.Serial) -> None:
    with suppress(*PORT_ERRORS):
        port.close()


def port_lost(name: str) -> LinkError:
    return LinkError(f"{name} was unplugged or has failed")


def _explain(path: Path, error: Exception) -> str:
    code = getattr(error, "errno", None)
    if code == errno.ENOENT:
        found = ", ".join(map(str, sorted(Path("/dev/serial/by-id").glob("*"))))
        advice = f"these serial ports do: {found}" if found else "is the head plugged in?"
        return f"does not exist; {advice}"
    if code == errno.EACCES:
        group = "dialout"
        with suppress(OSError, KeyError):
            group = path.group()
        return (
            f"may not be opened by you; if its group, {group}, has access, "
            f"run `sudo usermod -aG {group} $USER` and log in again"
        )
    if code in (errno.EWOULDBLOCK, errno.EBUSY):
        return "is in use by another program, such as a running head driver"
    return f"cannot be used as a serial port: {os.strerror(code) if code else error}"


def require_signs(head: HeadDescription, context: BackendContext) -> None:
    for joint in head.joints:
        if "sign" not in joint.model_fields_set:
            raise FileError(
                context.head_file,
                f"joint {joint.name} needs a sign, 1 or -1; `mirrorhead head check` tests it",
            )


def count_limits(joint: Joint, counts_per_rad: float) -> tuple[int, int]:
    """The joint's limits as whole counts of the device, rounded inwards."""
    ends = (joint.to_device(math.radians(end)) for end in (joint.min_deg, joint.max_deg))
    low, high = sorted(end * counts_per_rad for end in ends)
    return math.ceil(low - 1e-6), math.floor(high + 1e-6)


class LatencyWatch:
    """An exchange that took unusually long may have read the joints at any moment within it."""

    def __init__(self) -> None:
        self._recent_s: deque[float] = deque([0.0], maxlen=20)

    def is_usual(self, latency_s: float) -> bool:
        self._recent_s.append(latency_s)
        return latency_s <= min(self._recent_s) + STAMP_DOUBT_S
