"""What a benchmark reports."""

import os
from dataclasses import dataclass
from pathlib import Path

from mirrorhead.errors import MirrorheadError

ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Result:
    """A measured value. A figure given only for comparison has no target."""

    name: str
    value: float
    target: str | None = None
    met: bool | None = None


def at_most(name: str, value: float, limit: float) -> Result:
    return Result(name, float(value), f"<= {limit:g}", bool(value <= limit))


def at_least(name: str, value: float, limit: float) -> Result:
    return Result(name, float(value), f">= {limit:g}", bool(value >= limit))


def between(name: str, value: float, low: float, high: float) -> Result:
    return Result(name, float(value), f"{low:g} to {high:g}", bool(low <= value <= high))


def data_folder() -> Path:
    folder = Path(os.environ.get("MIRRORHEAD_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        raise MirrorheadError(
            "this needs the test data: set MIRRORHEAD_DATA (docs/contributing.md)"
        )
    return folder
