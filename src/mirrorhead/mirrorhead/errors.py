"""The errors whose message is meant for the user."""

from pathlib import Path


class MirrorheadError(Exception):
    """A fault that the user can mend. Commands and nodes show it without a traceback."""


class FileError(MirrorheadError):
    """A file cannot be used; the message names the file, the place and the cause."""

    def __init__(self, path: Path | str, cause: str, *, line: int | None = None) -> None:
        place = f"{path}, line {line}" if line else str(path)
        super().__init__(f"{place}: {cause}")
        self.path = Path(path)
        self.line = line
