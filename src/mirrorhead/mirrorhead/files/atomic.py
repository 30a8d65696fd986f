"""Writing that leaves either the old file or the whole new one."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mirrorhead.errors import FileError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, and move it onto ``path`` on success.

    Raises:
        FileError: If the file cannot be written, as on a full disk.
    """
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # A pipe or a device, such as /dev/stdout, must not be replaced.
        return
    target = path.resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex[:12]}.partial{path.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror or error}") from error


def check_writable(path: Path) -> None:
    """Raise FileError now, rather than after the work whose result goes to ``path``."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror}") from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
