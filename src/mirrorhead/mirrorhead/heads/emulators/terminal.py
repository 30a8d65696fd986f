"""An emulated head behind a real pseudo-terminal, in real time."""

import os
import select
import termios
import threading
import time
import tty
from contextlib import suppress
from pathlib import Path
from typing import Self

from mirrorhead.heads.emulators.line import Line

BAUD_OF = {
    getattr(termios, name): int(name[1:])
    for name in dir(termios)
    if name[1:].isdigit() and name[0] == "B"
}
IDLE_WAKE_S = 0.02
# A sleep ends about this much late, which would be most of a byte's time at 115200 baud.
OVERSLEEP_S = 0.0003
# Waking up takes time that a real chip does not need, so after a reply it stays awake this long.
ALERT_S = 0.0005
# An adapter passes on what it has at about this period, so that long replies come in pieces.
PIECE_S = 0.003


class Terminal:
    """Serves ``line`` at the symbolic link ``port``. Hold ``lock`` to touch the line meanwhile."""

    def __init__(self, line: Line, port: Path) -> None:
        self.line, self.port = line, port
        self.lock = threading.Lock()
        self._epoch_s = time.monotonic() - line.device.time_s
        self._unplugged = threading.Event()
        self._thread: threading.Thread | None = None

    def __enter__(self) -> Self:
        self.plug_in()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()

    def now_s(self) -> float:
        return time.monotonic() - self._epoch_s

    def plug_in(self) -> None:
        ours, theirs = os.openpty()
        tty.setraw(theirs)
        os.set_blocking(ours, False)
        self.port.symlink_to(os.ttyname(theirs))
        self._unplugged.clear()
        self._thread = threading.Thread(target=self._serve, args=(ours, theirs), daemon=True)
        self._thread.start()

    def unplug(self) -> None:
        if self._thread:
            self.port.unlink(missing_ok=True)
            self._unplugged.set()
            self._thread.join()
        self._thread = None

    def _serve(self, ours: int, theirs: int) -> None:
        line, alert_until_s = self.line, 0.0
        try:
            while not self._unplugged.is_set():
                due_s = self._next_piece_s()
                wait_s = due_s - self.now_s() - OVERSLEEP_S if self.now_s() > alert_until_s else 0.0
                if wait_s <= 0:  # The kernel may need this core to deliver the bytes.
                    os.sched_yield()
                readable = select.select([ours], [], [], max(wait_s, 0.0))[0]
                now_s = self.now_s()
                with self.lock:
                    if readable:
                        # A rate without a constant, such as 250000, cannot be read back here.
                        baud = BAUD_OF.get(termios.tcgetattr(theirs)[5], line.device.baud)
                        line.send(os.read(ours, 4096), now_s, baud)
                    elif not line.arrivals and now_s > alert_until_s:
                        line.device.advance(now_s)
                    piece = line.collect(now_s) if now_s >= due_s else b""
                if piece:
                    alert_until_s = now_s + ALERT_S
                    with suppress(BlockingIOError):  # Nobody reads, and the bytes are lost.
                        os.write(ours, piece)
        finally:
            os.close(ours)
            os.close(theirs)

    def _next_piece_s(self) -> float:
        with self.lock:
            arrivals = self.line.arrivals
            if not arrivals:
                return self.now_s() + IDLE_WAKE_S
            return min(arrivals[-1][0], arrivals[0][0] + PIECE_S)
