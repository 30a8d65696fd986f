"""Reading a text file of bounded size."""

from pathlib import Path

from mirrorhead.errors import FileError


def read_text(path: Path, *, limit_mb: float) -> str:
    """Return a UTF-8 file's text, or raise FileError with the reason."""
    try:
        if path.stat().st_size > limit_mb * 1e6:
            raise FileError(path, f"is larger than the limit of {limit_mb:g} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(path, "is not UTF-8 text; save it as UTF-8", line=line) from error
