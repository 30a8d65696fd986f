"""The vendor's .cfg file, read into sections of words that remember where they stood."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from mirrorhead.errors import FileError
from mirrorhead.files.text import read_text

T = TypeVar("T")

LIMIT_MB = 1
MAX_INCLUDES = 16

_KEYS_BY_WORDS = {
    1: """uniqueID port baud stopBits parity debugLevel pmdProtocol protocol network axisNumber
        controller amptype ampPolarity motortype hasBrake invertMotorOut polecount phaseInit
        commutationMode invertHalls counts/encodercycle encodercycles/axiscycle
        motorcycles/encodercycle hasEncoderIndex homingMode homeSignalPolarity limitSignalPolarity
        hasLimitSensors limitsMayBind kp kd ki kvff kaff kout il ol bias analogChannel home file""",
    2: """lowerHardLimit upperHardLimit alpha radius length proximalA proximalD distalA distalD
        homeOffset homeSensorWidth softLimitPad pos vel acc dec jerk elim""",
    4: "axis coefficients",
}
WORDS_AFTER = {key.lower(): n for n, keys in _KEYS_BY_WORDS.items() for key in keys.split()}
PER_REVOLUTION = {"degrees": 360.0, "radians": math.tau, "revolutions": 1.0}


class Entry(NamedTuple):
    words: list[str]
    path: Path
    line: int


@dataclass
class Block:
    """The keys of one ``[axis]``, or those outside any. Keys are (section, key) in lower case."""

    path: Path
    line: int | None = None
    entries: dict[tuple[str, str], Entry] = field(default_factory=dict)

    def has(self, section: str, key: str) -> bool:
        return (section, key.lower()) in self.entries

    def error(self, section: str, key: str, cause: str) -> FileError:
        entry = self.entries.get((section, key.lower()))
        path, line = (entry.path, entry.line) if entry else (self.path, self.line)
        return FileError(path, f"{f'[{section}] ' if section else ''}{key} {cause}", line=line)

    def words(self, section: str, key: str) -> list[str]:
        if not self.has(section, key):
            raise self.error(section, key, "is missing, and the head is not moved on a guess")
        return self.entries[section, key.lower()].words

    def number(
        self, section: str, key: str, low: float, high: float, default: float | None = None
    ) -> float:
        if default is not None and not self.has(section, key):
            return default
        word = self.words(section, key)[0]
        try:
            if low <= float(word) <= high:
                return float(word)
        except ValueError:
            pass
        raise self.error(section, key, f"must be a number from {low:g} to {high:g}, not {word!r}")

    def choice(self, section: str, key: str, choices: Mapping[str, T], default: str) -> T:
        word = self.words(section, key)[0] if self.has(section, key) else default
        for name, value in choices.items():
            if name.lower() == word.lower():
                return value
        raise self.error(section, key, f"must be {' or '.join(choices)}, not {word!r}")

    def flag(self, section: str, key: str) -> bool:
        return self.choice(section, key, {"true": True, "false": False}, "false")

    def counts(
        self, section: str, key: str, per_turn: float, default: float | None = None
    ) -> float:
        """An angle, a speed or an acceleration, in encoder counts."""
        if default is not None and not self.has(section, key):
            return default
        unit = self.words(section, key)[1].lower()
        units = PER_REVOLUTION | {"counts": per_turn}
        if unit not in units:
            raise self.error(section, key, f"needs a unit, one of {', '.join(units)}")
        return self.number(section, key, -1e7, 1e7) / units[unit] * per_turn


class CfgFile:
    """``network`` holds the keys outside the axes; ``warnings`` names the skipped keys."""

    def __init__(self, path: Path) -> None:
        self.network = self._block = Block(path)
        self.axes: list[Block] = []
        self.wiring: list[Entry] = []
        self.warnings: list[str] = []
        self._section = ""
        self._includes = 0
        self._read(path)

    def _read(self, path: Path) -> None:
        tokens = _tokens(path)
        skipped_line = 0
        for token, line in tokens:
            key = token.lower()
            if key.startswith("["):
                self._enter(" ".join(key.strip("[]").split()), path, line)
            elif line == skipped_line:
                continue
            elif key not in WORDS_AFTER:
                self.warnings.append(f"{path}, line {line}: skipped the unknown key {token!r:.40}")
                skipped_line = line
            else:
                words = [next(tokens, ("[", 0))[0] for _ in range(WORDS_AFTER[key])]
                if any(word.startswith("[") for word in words):
                    raise FileError(path, f"{token} lacks its value or its unit", line=line)
                self._store(key, Entry(words, path, line))

    def _enter(self, section: str, path: Path, line: int) -> None:
        if section == "axis":
            self._block, self._section = Block(path, line), ""
            self.axes.append(self._block)
        elif section == "/axis" or self._block is self.network:
            self._block, self._section = self.network, ""
        else:
            self._section = section

    def _store(self, key: str, entry: Entry) -> None:
        if key == "file":
            self._includes += 1
            if self._includes > MAX_INCLUDES:
                cause = f"includes itself, or over {MAX_INCLUDES} files"
                raise FileError(entry.path, cause, line=entry.line)
            self._read(entry.path.parent / entry.words[0])
        elif key == "axis":
            self.wiring.append(entry)
        else:
            earlier = self._block.entries.get((self._section, key))
            if earlier and earlier.words != entry.words and self._section:
                cause = f"{key} is given again, with another value than in line {earlier.line}"
                raise FileError(entry.path, cause, line=entry.line)
            self._block.entries[self._section, key] = entry


def _tokens(path: Path) -> Iterator[tuple[str, int]]:
    for line, text in enumerate(read_text(path, limit_mb=LIMIT_MB).splitlines(), start=1):
        for token in re.findall(r"#.*|\[[^\][]*\]|\S+", text):
            if token[0] != "#":
                yield token, line
