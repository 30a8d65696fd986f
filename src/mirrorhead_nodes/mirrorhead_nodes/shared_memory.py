"""Fast DDS never reclaims the 18 MB segment that a killed process leaves in /dev/shm."""

import fcntl
import time
from contextlib import suppress
from pathlib import Path

FOLDER = Path("/dev/shm")
# A process makes its lock file a moment before it locks it.
SETTLING_S = 1.0


def remove_dead_segments(folder: Path = FOLDER) -> int:
    """Remove the segments whose lock file no process holds, and return their number."""
    removed = 0
    for lock in folder.glob(f"fastrtps_{'[0-9a-f]' * 16}_el"):
        # A live segment refuses the lock, and another user's refuses to be removed.
        with suppress(OSError), lock.open("rb") as file:
            if time.time() - lock.stat().st_mtime > SETTLING_S:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                lock.with_name(lock.name.removesuffix("_el")).unlink(missing_ok=True)
                lock.unlink()
                removed += 1
    # Gazebo's OpenMP runtime leaves a page behind too, named after its process.
    for mark in folder.glob("__KMP_REGISTERED_LIB_*_*"):
        if not Path("/proc", mark.name.split("_")[-2]).exists():
            with suppress(OSError):
                mark.unlink()
    return removed
