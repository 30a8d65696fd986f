"""Tracks in CSV files: columns ``sequence,goal,t`` and features, or `mirrorhead pose`'s output."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.errors import FileError
from mirrorhead.files.spreadsheet import as_text_cell
from mirrorhead.files.table import TIME_NAMES, Table, read_table
from mirrorhead.goals.track import MAX_FEATURES, Track

HEAD_ANGLES = ("yaw", "pitch", "roll")


@dataclass(frozen=True)
class TrackFile:
    """``goals`` has an entry for each sequence that names one. ``head_angles`` are in radians."""

    features: tuple[str, ...]
    head_angles: bool
    tracks: dict[str, Track]
    goals: dict[str, str]
    dropped_rows: int


def read_tracks(path: Path, features: Sequence[str] = (), *, to_learn: bool = False) -> TrackFile:
    """Read ``features``, or else all that there are. Raises FileError with line and column."""
    table = read_table(path)
    time, goal = table.find(*TIME_NAMES), table.find("goal")
    assert time is not None
    from_pose = all(table.find(name) is not None for name in ("source", "face", "yaw_deg"))
    sequence = table.find("sequence", *["source"] * from_pose)
    for name, column in (("sequence", sequence), ("goal", goal)):
        if to_learn and column is None and not from_pose:
            raise _no_column(table, name)
    features = tuple(
        features or (HEAD_ANGLES if from_pose else _numeric(table, time, goal, sequence))
    )
    if tuple(f"{name}_deg" for name in HEAD_ANGLES) == features:
        features = HEAD_ANGLES
    times, states = _times_and_states(table, time, features)

    names = [path.stem] * len(times) if sequence is None else _filled(table, sequence)
    goals = [""] * len(times) if goal is None else table.texts(goal)
    if from_pose and goal is None and to_learn:
        goals = [re.sub(r"(?<=\D)[\W_]*\d+$", "", Path(name).stem) for name in names]
    if from_pose:
        sources, names = names, _by_face(names, table.texts(table.find("face") or 0))
        if to_learn and goal is None and sources != names:
            row = next(row for row, source in enumerate(sources) if source != names[row])
            cause = f"{sources[row]} shows several faces; delete the rows of all but one"
            raise table.error(row, table.find("face") or 0, cause)
    complete = ~np.isnan(states).any(axis=1)
    tracks: dict[str, Track] = {}
    labels: dict[str, str] = {}
    for name, label, rows in _sequences(table, names, goals):
        if to_learn and not label:
            raise table.error(rows[0], goal or 0, f"sequence {name!r} has no goal")
        kept = _in_order(table, time, times, states, [row for row in rows if complete[row]])
        if len(kept) < (least := 3 if to_learn else 1):
            cause = f"sequence {name!r} has {len(kept)} complete rows, and needs {least}"
            raise table.error(rows[0], time, cause)
        tracks[name] = Track(times[kept], states[kept])
        labels |= {name: label} if label else {}
    head_angles = features == HEAD_ANGLES and table.find("yaw") is None
    return TrackFile(features, head_angles, tracks, labels, int((~complete).sum()))


def track_rows(
    tracks: Mapping[str, Track], features: Sequence[str], *, head_angles: bool
) -> Iterator[list[str]]:
    """A header and rows, which ``read_tracks`` reads back. Each track is named for its goal."""
    names = [f"{name}_deg" if head_angles else as_text_cell(name) for name in features]
    yield ["sequence", "goal", "t", *names]
    for goal, track in tracks.items():
        states = np.degrees(track.states) if head_angles else track.states
        for row in np.column_stack([track.times_s, states]).tolist():
            yield [as_text_cell(goal)] * 2 + [f"{value:z.10g}" for value in row]


def _times_and_states(table: Table, time: int, features: Sequence[str]) -> tuple[Floats, Floats]:
    if not 1 <= len(features) <= MAX_FEATURES:
        cause = f"has {len(features)} columns of features, and needs 1 to {MAX_FEATURES}"
        raise FileError(table.path, cause, line=table.header_line)
    columns, units = [], []
    for name in features:
        if (column := table.find(name, f"{name}_deg")) is None:
            raise _no_column(table, name)
        columns.append(column)
        units.append(1.0 if table.find(name) == column else np.pi / 180)
    values = table.numbers([time, *columns])
    for row in np.flatnonzero(np.isnan(values).any(axis=1)):
        # A lost frame has no values at all, or says NaN. A single empty cell is a slip.
        empty = [column for column in columns if not table.columns[column][row].strip()]
        if np.isnan(values[row, 0]) or 0 < len(empty) < len(columns):
            raise table.error(row, time if np.isnan(values[row, 0]) else empty[0], "has no value")
    return values[:, 0], values[:, 1:] * units


def _numeric(table: Table, *taken: int | None) -> list[str]:
    """The other columns, but for remarks: those without a single digit."""
    others = [i for i, name in enumerate(table.names) if name and i not in taken]
    numeric = [i for i in others if any(re.search(r"\d", cell) for cell in table.columns[i])]
    return [table.names[i] for i in numeric or others]


def _no_column(table: Table, name: str) -> FileError:
    cause = f"has no column {name!r}; its columns are {', '.join(filter(None, table.names)):.300}"
    return FileError(table.path, cause, line=table.header_line)


def _filled(table: Table, column: int) -> list[str]:
    texts = table.texts(column)
    if "" in texts:
        raise table.error(texts.index(""), column, "is empty; every row needs its sequence")
    return texts


def _by_face(sources: list[str], faces: list[str]) -> list[str]:
    pairs = list(zip(sources, faces, strict=True))
    counts = Counter(source for source, _ in set(pairs))
    return [source if counts[source] == 1 else f"{source}#{face}" for source, face in pairs]


def _sequences(
    table: Table, names: list[str], goals: list[str]
) -> Iterator[tuple[str, str, list[int]]]:
    """A goal may stand in a sequence's first row only, and names may start again for each goal."""
    groups: dict[tuple[str, str], list[int]] = {}
    latest: dict[str, str] = {}
    for row, (name, goal) in enumerate(zip(names, goals, strict=True)):
        latest[name] = goal or latest.get(name, "")
        groups.setdefault((name, latest[name]), []).append(row)
    counts = Counter(name for name, _ in groups)
    for (name, goal), rows in groups.items():
        if counts[name] > 1 and (len(rows) < 3 or not goal):
            cause = f"sequence {name!r} has the goal {goal!r} here, and another in other rows"
            raise table.error(rows[0], table.find("goal") or 0, cause)
        yield name if counts[name] == 1 else f"{goal}/{name}", goal, rows


def _in_order(table: Table, time: int, times: Floats, states: Floats, rows: list[int]) -> list[int]:
    """Rows by time, without those that were logged twice."""
    order = np.array(rows, dtype=int)[np.argsort(times[rows], kind="stable")]
    again = np.flatnonzero(np.diff(times[order]) == 0) + 1
    for i in again:
        if (states[order[i]] != states[order[i - 1]]).any():
            cause = f"line {table.lines[order[i - 1]]} has the same sequence and time"
            raise table.error(order[i], time, f"{cause}, and other values")
    return np.delete(order, again).tolist()
