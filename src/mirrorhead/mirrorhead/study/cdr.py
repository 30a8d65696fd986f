"""Decodes ROS messages without ROS, thousands at a time, from the definitions in a recording.

Messages whose strings and sequences are equally long have the same layout, so each field of such
a group is one strided slice of an array.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from mirrorhead.arrays import Ints

LITTLE_ENDIAN_CDR = (0, 1)
HEADER_BYTES = 4
NUMBERS = {
    name: np.dtype(name).newbyteorder("<")
    for name in (
        "bool",
        "float32",
        "float64",
        *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)),
    )
} | dict.fromkeys(("byte", "char"), np.dtype("uint8"))
# Type, array suffix and name. A constant has an equals sign after its name.
FIELD = re.compile(r"^\s*([\w/]+)(?:<=\d+)?(\[(?:<=)?\d*\])?[ \t]+(\w+)\b(?![ \t]*=)", re.MULTILINE)

Columns = dict[str, Any]


def decode(
    type_name: str, definition: str, messages: Sequence[bytes]
) -> Iterator[tuple[Ints, Columns]]:
    """Yield groups, each as indices into ``messages`` and one nested message with array leaves.

    A leaf has a row for each message of the group. Strings are bytes.

    Raises:
        ValueError: If a message does not fit the definition.
    """
    types = _parse(type_name, definition)
    by_size = defaultdict(list)
    for index, message in enumerate(messages):
        by_size[len(message)].append(index)
    groups = [np.array(indices) for indices in by_size.values()]
    while groups:
        indices = groups.pop()
        joined = b"".join([messages[index] for index in indices.tolist()])
        rows = np.frombuffer(joined, np.uint8).reshape(len(indices), -1)
        if rows.shape[1] < HEADER_BYTES or (rows[:, :2] != LITTLE_ENDIAN_CDR).any():
            raise ValueError("it is not little-endian CDR")
        try:
            yield indices, _Cursor(types, rows[:, HEADER_BYTES:]).value(_short(type_name))
        except _LayoutsDiffer as split:
            groups += [indices[split.lengths == length] for length in np.unique(split.lengths)]


def row(columns: Any, index: int) -> Any:
    """One message of a group, in plain Python values."""
    if isinstance(columns, dict):
        return {name: row(column, index) for name, column in columns.items()}
    if isinstance(columns, list):
        return [row(column, index) for column in columns]
    value = columns[index].tolist()
    return value.decode(errors="replace") if isinstance(value, bytes) else value


class _LayoutsDiffer(Exception):
    def __init__(self, lengths: Ints) -> None:
        self.lengths = lengths


class _Cursor:
    def __init__(self, types: dict[str, list[tuple[str, str, str]]], rows: Any) -> None:
        self._types, self._rows, self._at = types, rows, 0

    def value(self, kind: str, array: str = "") -> Any:
        if array:
            count = int(array[1:-1]) if array[1:-1].isdigit() else self._length()
            if kind in NUMBERS:
                return self._take(NUMBERS[kind], count)
            return [self.value(kind) for _ in range(count)]
        if kind in NUMBERS:
            return self._take(NUMBERS[kind], 1)[:, 0]
        if kind == "string":
            return self._take(np.dtype(f"S{max(self._length(), 1)}"), 1)[:, 0]
        if not self._types.get(kind):
            raise ValueError(f"the definition of {kind} is missing")
        return {name: self.value(inner, suffix) for inner, suffix, name in self._types[kind]}

    def _length(self) -> int:
        lengths = self.value("uint32")
        if (lengths != lengths[0]).any():
            raise _LayoutsDiffer(lengths)
        if lengths[0] > self._rows.shape[1]:
            raise ValueError("it is shorter than its definition")
        return int(lengths[0])

    def _take(self, dtype: np.dtype[Any], count: int) -> Any:
        start = self._at + (-self._at % dtype.alignment if count else 0)
        self._at = start + count * dtype.itemsize
        if self._at > self._rows.shape[1]:
            raise ValueError("it is shorter than its definition")
        return self._rows[:, start : self._at].view(dtype)


@cache
def _parse(type_name: str, definition: str) -> dict[str, list[tuple[str, str, str]]]:
    first, *others = re.split(r"^=+\nMSG: (\S+)$", definition, flags=re.MULTILINE)
    types = {}
    for name, text in [(type_name, first), *zip(others[::2], others[1::2], strict=True)]:
        package = name.partition("/")[0]
        types[_short(name)] = [
            (f"{package}/{kind}" if kind[0].isupper() and "/" not in kind else kind, array, field)
            for kind, array, field in FIELD.findall(_short(text))
        ]
    return types


def _short(name: str) -> str:
    return name.replace("/msg/", "/")
