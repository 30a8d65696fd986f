"""YAML files that users write, checked against a schema, with errors that give the line."""

import difflib
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from mirrorhead.errors import FileError
from mirrorhead.files.text import read_text

LIMIT_MB = 1
MAX_DEPTH = 20
MAX_VALUES = 200_000

Place = tuple[str | int, ...]


class Section(BaseModel):
    """A mapping in a user's file. Keys match in any letter case; an empty value is the default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        matched = {}
        for key, value in given.items():
            name = plain_key(key)
            if name in matched:
                raise ValueError(f"{name!r} is given twice")
            if name not in cls.model_fields and cls.model_config["extra"] == "forbid":
                raise _UnknownKey(key, list(cls.model_fields))
            matched[name] = value
        return {name: value for name, value in matched.items() if value is not None}


SectionT = TypeVar("SectionT", bound=Section)


def load_yaml(path: Path, schema: type[SectionT]) -> SectionT:
    """Read ``path`` into ``schema``, or raise FileError with the line and the cause."""
    reader = _Reader(path)
    content = reader.read()
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place: Place = first["loc"]
        cause = first.get("ctx", {}).get("error")
        if isinstance(cause, _UnknownKey):
            place = (*place, cause.key)
        message = str(cause or _explain(first))
        where = ".".join(map(str, place))
        raise FileError(
            path, f"{where}: {message}" if where else message, line=reader.line_of(place)
        ) from error


def _explain(problem: Any) -> str:
    if problem["type"] == "missing":
        return "is missing"
    if problem["type"] in ("model_type", "dict_type"):
        return f"should hold `key: value` pairs, got {problem['input']!r:.60}"
    return f"{problem['msg']}, got {problem['input']!r:.60}".replace("Tuple", "List")


def plain_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


class _UnknownKey(ValueError):
    def __init__(self, key: str, known: list[str]) -> None:
        close = difflib.get_close_matches(plain_key(key), known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"the keys here are {', '.join(known)}"
        super().__init__(f"unknown key; {hint}")
        self.key = key


class _Reader:
    """Keeps scalars as text for the schema to convert, so `no` stays a name and `010` is ten."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: dict[tuple[str, ...], int] = {}
        self._values = 0

    def read(self) -> Any:
        try:
            root = yaml.compose(read_text(self._path, limit_mb=LIMIT_MB), yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            cause = ", ".join(filter(None, (error.context, error.problem)))
            raise FileError(
                self._path, f"not valid YAML: {cause}", line=mark.line + 1 if mark else None
            ) from error
        except (yaml.YAMLError, RecursionError) as error:
            raise FileError(self._path, f"not valid YAML: {error}") from error
        if root is None:
            raise FileError(self._path, "is empty")
        return self._convert(root, ())

    def line_of(self, place: Place) -> int | None:
        key = tuple(map(plain_key, place))
        while key and key not in self._lines:
            key = key[:-1]
        return self._lines.get(key)

    def _convert(self, node: yaml.Node, place: tuple[str, ...]) -> Any:
        self._values += 1
        line = node.start_mark.line + 1
        if len(place) > MAX_DEPTH or self._values > MAX_VALUES:
            cause = f"has over {MAX_VALUES} values or {MAX_DEPTH} levels"
            raise FileError(self._path, cause, line=line)
        self._lines.setdefault(place, line)
        if isinstance(node, yaml.MappingNode):
            return self._convert_mapping(node, place)
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*place, str(i))) for i, item in enumerate(node.value)]
        return None if node.tag.endswith(":null") else node.value

    def _convert_mapping(self, node: yaml.Node, place: tuple[str, ...]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise FileError(self._path, "a key should be a plain name", line=line)
            if key.value in own:
                raise FileError(self._path, f"{key.value!r} is given twice", line=line)
            if key.value == "<<" and isinstance(value, yaml.MappingNode):
                merged = self._convert(value, (*place, "<<"))
            else:
                self._lines[*place, plain_key(key.value)] = line
                own[key.value] = self._convert(value, (*place, plain_key(key.value)))
        return merged | own
