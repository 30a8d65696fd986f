"""The folders of what was learned about each head and instructor, whichever part wrote them."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.files.atomic import write_text
from mirrorhead.files.remembered import FROZEN_MARK, is_frozen
from mirrorhead.files.stored import Stored, head_folder, instructor_folder

FOLDERS: dict[str, Callable[[str], Path]] = {"head": head_folder, "instructor": instructor_folder}
# By name, so that only the formats that are there get imported.
FORMATS = {
    "motor_model": "imitation.motor:MotorModel",
    "sequences": "attention.sequences:Sequences",
    "preferences": "attention.preferences:Preferences",
    "gaze_calibration": "perception.calibration:Looks",
    "gestures": "goals.repertoire:Repertoire",
    "goals": "goals.repertoire:Repertoire",
}


def load_learned(path: Path) -> Stored | None:
    """Load a file as its node would, or return None if it is no learned file."""
    if path.suffix != ".json" or not (name := FORMATS.get(path.name.partition(".")[0])):
        return None
    return pkgutil.resolve_name(f"mirrorhead.{name}").load(path)


@dataclass(frozen=True)
class Memory:
    """Covers the files at the top of its folder. A head's driver keeps its own state below that."""

    kind: str
    folder: Path

    @classmethod
    def every(cls, kind: str) -> list["Memory"]:
        parent = FOLDERS[kind]("any").parent
        memories = [cls(kind, folder) for folder in sorted(parent.glob("*/"))]
        return [m for m in memories if m.files or m.frozen or not any(m.folder.iterdir())]

    @classmethod
    def named(cls, kind: str, name: str) -> "Memory":
        """Raise MirrorheadError if nothing is known by that name."""
        memory, known = cls(kind, FOLDERS[kind](name)), cls.every(kind)
        if memory not in known:
            names = ", ".join(other.name for other in known) or "none"
            raise MirrorheadError(f"nothing is stored for the {kind} {name!r}; known: {names}")
        return memory

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def frozen(self) -> bool:
        return is_frozen(self.folder)

    @property
    def files(self) -> list[Path]:
        """A save that was killed leaves a hidden part of a file, which is counted too."""
        paths = sorted(self.folder.glob("*"))
        return [path for path in paths if path.is_file() and path.name != FROZEN_MARK]

    def freeze(self) -> None:
        write_text(self.folder / FROZEN_MARK, "")

    def unfreeze(self) -> None:
        _remove(self.folder / FROZEN_MARK)

    def reset(self) -> None:
        """Forget what was learned, unless it is frozen."""
        if self.frozen:
            raise MirrorheadError(f"the memory of {self.name} is frozen; unfreeze it first")
        for path in self.files:
            _remove(path)

    def delete(self) -> None:
        """Forget the name as well."""
        self.reset()
        if not any(self.folder.iterdir()):
            _remove(self.folder)


def _remove(path: Path) -> None:
    try:
        path.rmdir() if path.is_dir() else path.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be removed: {error.strerror}") from error
