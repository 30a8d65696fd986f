"""What Mirrorhead learns and keeps: JSON files that name their kind and format version."""

import json
import os
import re
import unicodedata
from pathlib import Path
from typing import ClassVar, Self

import platformdirs
from pydantic import BaseModel, ConfigDict, ValidationError

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.files.atomic import write_text
from mirrorhead.files.text import read_text

LIMIT_MB = 256


def storage_folder() -> Path:
    """Where learned things live: ``MIRRORHEAD_HOME``, or the user's data folder."""
    return Path(os.environ.get("MIRRORHEAD_HOME") or platformdirs.user_data_path("mirrorhead"))


def head_folder(head: str) -> Path:
    return storage_folder() / "heads" / checked_name(head)


def instructor_folder(instructor: str) -> Path:
    return storage_folder() / "instructors" / checked_name(instructor)


def checked_name(name: str) -> str:
    """Return a name that is safe as a folder's name, or raise MirrorheadError."""
    name = unicodedata.normalize("NFC", name)
    if not re.fullmatch(r"\w([\w .'-]{0,62}[\w.])?", name):
        raise MirrorheadError(
            f"{name!r} cannot be a name: use up to 64 letters, digits, spaces and _ - . '"
        )
    return name


class Stored(BaseModel):
    """Base of every stored format. A subclass sets ``KIND`` and declares its fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    KIND: ClassVar[str]
    VERSION: ClassVar[int] = 1

    def file_text(self) -> str:
        header = {"format": f"mirrorhead.{self.KIND}", "version": self.VERSION}
        return json.dumps(header | self.model_dump(mode="json")) + "\n"

    def save(self, path: Path) -> None:
        write_text(path, self.file_text())

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raise FileError, and leave the file as it is, if it is damaged or of another format."""
        try:
            fields = json.loads(read_text(path, limit_mb=LIMIT_MB))
        except (ValueError, RecursionError) as error:
            raise FileError(path, f"is damaged, or not a {cls.KIND} file: {error}") from error
        if not isinstance(fields, dict) or fields.pop("format", "") != f"mirrorhead.{cls.KIND}":
            raise FileError(path, f"is not a Mirrorhead {cls.KIND} file")
        if (version := fields.pop("version", None)) != cls.VERSION:
            raise FileError(
                path, f"has format version {version}, and this Mirrorhead reads {cls.VERSION}"
            )
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise FileError(path, f"is damaged: {place}: {first['msg']}") from error
