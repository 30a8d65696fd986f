"""Starts Gazebo, notices when it dies, and leaves nothing of it behind."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from mirrorhead.errors import MirrorheadError

LOG_LINES_SHOWN = 8
# The shell outlives us by a moment: when our end of its input closes, even because we were
# killed, it ends its whole process group. It also exits, with the same status, when Gazebo does.
WATCHDOG = '(read -r _ <&3; kill -KILL 0) & "$@" 3<&-'


class GazeboProcess:
    """One `gz sim` command, with its log in ``folder``."""

    def __init__(self, name: str, arguments: list[str], folder: Path) -> None:
        if not shutil.which("gz"):
            raise MirrorheadError("Gazebo's `gz` command is missing: see docs/install.md")
        self._name = name
        self._log = folder / f"{name}.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", f"exec 3<&0; {WATCHDOG}", "sh", "gz", "sim", *arguments],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def check(self) -> None:
        """Raise MirrorheadError, with the end of the log, if the process has ended."""
        if (status := self._process.poll()) is not None:
            raise MirrorheadError(f"Gazebo's {self._name} ended with status {status}.{self.log()}")

    def log(self) -> str:
        lines = self._log.read_text(errors="replace").splitlines()
        without_stack = [line for line in lines if line and not line.startswith("#")]
        return "".join(f"\n  {line}" for line in without_stack[-LOG_LINES_SHOWN:])

    def stop(self) -> None:
        # Gazebo keeps nothing that we need, and often hangs when it is asked politely.
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
