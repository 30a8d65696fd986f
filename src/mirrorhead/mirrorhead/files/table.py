"""A table, as spreadsheets and loggers save it."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead.errors import FileError
from mirrorhead.files.text import read_text

LIMIT_MB = 100
MAX_TITLE_LINES = 50
SEPARATORS = ",;\t| "
TIME_NAMES = ("t", "time", "time_s", "timestamp")
MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none")
NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,:eE+-]*")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def plain_name(name: str) -> str:
    """``Time (s)`` and ``time`` are one column."""
    return re.sub(r"\s*[(\[]s[)\]]$", "", name.strip().casefold()).replace(" ", "_")


@dataclass(frozen=True)
class Table:
    """Cells as text, by column. ``lines`` are the rows' line numbers in the file."""

    path: Path
    header_line: int
    names: list[str]
    columns: list[Sequence[str]]
    lines: list[int]

    def find(self, *names: str) -> int | None:
        own = [plain_name(name) for name in self.names]
        return next((own.index(n) for n in map(plain_name, names) if n in own), None)

    def error(self, row: int, column: int, cause: str) -> FileError:
        place = f"column {column + 1} ({self.names[column]})"
        return FileError(self.path, f"{place}: {cause}", line=self.lines[row])

    def texts(self, column: int) -> list[str]:
        # A spreadsheet's apostrophe only marks text, as in the files that Mirrorhead writes.
        marked = {
            cell: re.sub(r"^'(?=[-=+@])", "", cell.strip()) for cell in set(self.columns[column])
        }
        return [marked[cell] for cell in self.columns[column]]

    def numbers(self, columns: Sequence[int]) -> Floats:
        """(rows, columns), with NaN for a missing value."""
        cells = [cell for column in columns for cell in self.columns[column] if "," in cell]
        mark = self._decimal_mark(columns, cells) if cells else "."
        return np.column_stack([self._numbers(column, mark) for column in columns])

    def _decimal_mark(self, columns: Sequence[int], with_commas: list[str]) -> str:
        if any(
            c.rfind(",") > c.rfind(".") and not GROUPED.fullmatch(c.strip()) for c in with_commas
        ):
            return ","
        cells = [(r, c, cell.strip()) for c in columns for r, cell in enumerate(self.columns[c])]
        if any("." in cell and not GROUPED.fullmatch(cell) for *_, cell in cells):
            return "."
        row, column, cell = next(found for found in cells if "," in found[2])
        raise self.error(row, column, f"{cell!r} may be thousands or decimals; use decimal points")

    def _numbers(self, column: int, mark: str) -> Floats:
        cells = self.columns[column]
        try:
            values = np.array(cells, dtype=float) if mark == "." else None
        except ValueError:
            values = None
        if values is None:
            values = np.array([self._number(row, column, mark) for row in range(len(cells))])
        for row in np.flatnonzero(np.abs(values) > 1e99)[:1]:
            raise self.error(row, column, f"{cells[row]!r} is too large")
        return values

    def _number(self, row: int, column: int, mark: str) -> float:
        cell = self.columns[column][row].strip()
        if cell.casefold() in MISSING:
            return math.nan
        group = re.escape("," if mark == "." else ".")
        text = cell.replace("\N{MINUS SIGN}", "-")
        if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{group}\s']\d{{3}})+({re.escape(mark)}\d+)?", text):
            text = re.sub(rf"[{group}\s']", "", text)
        try:
            if column == self.find(*TIME_NAMES) and ":" in text:
                return _seconds(text)
            if mark == "," and "." in text:
                raise self.error(row, column, f"{cell!r} has a decimal point, and others a comma")
            return float(text.replace(mark, "."))
        except ValueError:
            raise self.error(row, column, f"{cell!r:.40} is not a number") from None


def _seconds(text: str) -> float:
    """From an ISO date and time, or hours:minutes:seconds."""
    if re.fullmatch(r"[\d:.,]+", text):
        return sum(float(p) * 60**i for i, p in enumerate(text.replace(",", ".").split(":")[::-1]))
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def read_table(path: Path, key_names: Sequence[str] = TIME_NAMES) -> Table:
    """The header is the line with one of ``key_names``. Titles and empty rows are skipped."""
    text = unicodedata.normalize("NFC", read_text(path, limit_mb=LIMIT_MB))
    if not text.strip():
        raise FileError(path, "column 1: the file is empty", line=1)
    file = io.StringIO(text)
    header_line, separator, names = _find_header(path, file, key_names)
    plain = [plain_name(name) for name in names]
    for column, name in enumerate(plain):
        if name and name in plain[:column]:
            cause = f"column {column + 1}: {names[column]!r} is there twice"
            raise FileError(path, cause, line=header_line)

    rows, lines = [], []
    for line, row in _rows(path, file, separator, header_line):
        if len(row) != len(names):
            row = _fitted(path, line, row, names)
        if row[-1] != names[-1] or [cell.strip() for cell in row] != names:
            rows.append(row)
            lines.append(line)
    if not rows:
        raise FileError(path, "column 1: no rows follow the header", line=header_line + 1)
    return Table(path, header_line, names, list(zip(*rows, strict=True)), lines)


def _find_header(path: Path, file: io.StringIO, keys: Sequence[str]) -> tuple[int, str, list[str]]:
    found = None
    for number, line in zip(range(1, MAX_TITLE_LINES), iter(file.readline, ""), strict=False):
        cells = {s: _split(line.lstrip("#% ")[:100_000], s) for s in SEPARATORS}
        keyed = [s for s in SEPARATORS if any(plain_name(c) in keys for c in cells[s])]
        below: list[str] = (
            cells[found[1]] if found and len(cells[found[1]]) == len(found[2]) else []
        )
        # A row of data may hold a key too, as when a goal is the letter t.
        if keyed and len(cells[keyed[0]]) > 1 and not any(map(NUMBER.fullmatch, below)):
            # A title may mention a key too, so a later line wins until the numbers begin.
            found = number, keyed[0], cells[keyed[0]], file.tell()
        elif below and re.search(r"\d", line):
            break
    if not found:
        cause = f"column 1: no header with a column {keys[0]!r} and others was found"
        raise FileError(path, cause, line=1)
    file.seek(found[3])
    return found[:3]


def _split(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.strip("\n ")], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _rows(
    path: Path, file: io.StringIO, separator: str, above: int
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            is_comment = row and row[0].startswith("# ")
            if "".join(row).strip(" \t\x1a") and not is_comment:
                yield above + reader.line_num, row
    except csv.Error as error:
        raise FileError(path, f"is not CSV: {error}", line=above + reader.line_num) from error


def _fitted(path: Path, line: int, row: list[str], names: list[str]) -> list[str]:
    """Only empty cells may be missing from a row's end, or added to it."""
    if any(names[len(row) :]):
        cause = f"column {len(row) + 1} ({names[len(row)]}) is missing"
    elif "".join(row[len(names) :]).strip():
        cause = f"column {len(names) + 1} has no name in the header"
    else:
        return (row + [""] * len(names))[: len(names)]
    raise FileError(path, f"{cause}: the row has {len(row)} cells, not {len(names)}", line=line)
