"""Grid maps in the format of the Moving AI benchmarks (Sturtevant, 2012)."""

import re
from pathlib import Path

import numpy as np
from scipy import ndimage

from mirrorhead.errors import FileError
from mirrorhead.files.text import read_text
from mirrorhead.imitation.maze.layout import Maze

LIMIT_MB = 16
MIN_CELLS, MAX_CELLS = 8, 1_500_000
# Swamp can be entered from the ground, and water cannot.
GROUND, BLOCKED = ".GS", "@OTW"
_SIZE = re.compile(r"(height|width)\b[\s:=]*(.*)")
_UNKNOWN = re.compile(f"[^{re.escape(GROUND + BLOCKED)}]")


def load_map(path: Path) -> Maze:
    """Read the largest connected area of a map, or raise FileError with the line and the cause."""
    text = read_text(path, limit_mb=LIMIT_MB)
    lines = [(n, line) for n, raw in enumerate(text.split("\n"), 1) if (line := raw.strip())]
    start = next((i for i, (_, line) in enumerate(lines) if line.lower() == "map"), None)
    if start is None:
        raise FileError(path, "is not a Moving AI map: no line says `map` above the grid")
    height, width = _read_size(path, lines[:start])
    rows = [_read_row(path, number, line, width) for number, line in lines[start + 1 :]]
    if len(rows) != height:
        raise FileError(
            path, f"the grid has {len(rows)} rows, but the height is {height}", line=lines[-1][0]
        )
    grid = np.frombuffer("".join(rows).encode(), np.uint8).reshape(height, width)
    areas, _ = ndimage.label(np.isin(grid, list(GROUND.encode())))
    sizes = np.bincount(areas.ravel())
    sizes[0] = 0
    if not MIN_CELLS <= sizes.max() <= MAX_CELLS:
        raise FileError(
            path,
            f"its largest connected area has {sizes.max():,} free cells; "
            f"the experiment takes {MIN_CELLS} to {MAX_CELLS:,}",
        )
    return Maze.from_cells(areas == sizes.argmax())


def _read_size(path: Path, header: list[tuple[int, str]]) -> tuple[int, int]:
    """Other lines of the header, such as the type or a title, do not matter here."""
    size: dict[str, int] = {}
    for number, line in header:
        if match := _SIZE.fullmatch(line.lower()):
            key, value = match.groups()
            if not re.fullmatch(r"[0-9]{1,8}", value) or not int(value):
                cause = f"the {key} should be a whole number above 0, got {value[:20]!r}"
                raise FileError(path, cause, line=number)
            if size.setdefault(key, int(value)) != int(value):
                raise FileError(path, f"the {key} is given twice", line=number)
    for key in ("height", "width"):
        if key not in size:
            raise FileError(path, f"needs a line such as `{key} 32` above `map`")
    return size["height"], size["width"]


def _read_row(path: Path, number: int, line: str, width: int) -> str:
    row = line.upper()
    if unknown := _UNKNOWN.search(row):
        raise FileError(
            path,
            f"column {unknown.start() + 1} holds {line[unknown.start()]!r}; "
            f"a cell is free ({' '.join(GROUND)}) or blocked ({' '.join(BLOCKED)})",
            line=number,
        )
    if len(row) != width:
        raise FileError(
            path, f"the row has {len(row)} cells, but the width is {width}", line=number
        )
    return row
