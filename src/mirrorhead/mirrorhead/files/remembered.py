"""A learned value that a running node shares with `mirrorhead memory`, through its file."""

from pathlib import Path
from typing import Generic, TypeVar

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.files.stored import Stored

FROZEN_MARK = "frozen"

StoredT = TypeVar("StoredT", bound=Stored)


def is_frozen(folder: Path) -> bool:
    return (folder / FROZEN_MARK).exists()


class Remembered(Generic[StoredT]):
    """Holds ``blank`` until something is learned. Without a ``path`` nothing is kept on disk.

    Attributes:
        problem: Why the file cannot be read or written, or empty. A file that cannot be read is
            never overwritten, and learning goes on in memory.
    """

    def __init__(self, blank: StoredT, path: Path | None) -> None:
        self.value = self._blank = blank
        self.path = path
        self.problem = ""
        self._unreadable = False
        self._version: tuple[int, int] | None = None
        self.refresh()

    @property
    def frozen(self) -> bool:
        return self.path is not None and is_frozen(self.path.parent)

    def refresh(self) -> bool:
        """Take over a file that was replaced or deleted, and return whether it was."""
        version = self._version_on_disk()
        if self.path is None or version == self._version:
            return False
        self.value, self.problem, self._unreadable = self._blank, "", False
        self._version = version
        try:
            if version:
                self.value = type(self._blank).load(self.path)
        except FileError as error:
            self.problem, self._unreadable = str(error), True
        return True

    def learn(self, value: StoredT) -> bool:
        """Keep ``value``, unless frozen. Call ``refresh`` before deriving it from the old one."""
        if self.frozen:
            return False
        self.value = value
        if self.path and not self._unreadable:
            try:
                value.save(self.path)
                self.problem, self._version = "", self._version_on_disk()
            except FileError as error:
                self.problem = str(error)
        return True

    def keep(self, value: StoredT) -> None:
        """Like ``learn``, for what a user asked for: raise MirrorheadError unless it is saved."""
        self.require_thawed()
        self.learn(value)
        if self.problem:
            raise MirrorheadError(f"what was learned lasts only until a restart: {self.problem}")

    def require_thawed(self) -> None:
        if self.path and self.frozen:
            raise MirrorheadError(
                f"the memory of {self.path.parent.name} is frozen; see `mirrorhead memory unfreeze`"
            )

    def _version_on_disk(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat() if self.path else None
        except OSError:
            return None
        return (status.st_ino, status.st_mtime_ns) if status else None
