"""Sets values in a user's YAML file, and leaves its comments and layout as they are."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from mirrorhead.errors import FileError
from mirrorhead.files.text import read_text
from mirrorhead.files.yaml_file import LIMIT_MB, plain_key


class Name(str):
    """A key of the user's choice, which must match exactly. Others match in any letter case."""


def with_values(path: Path, section: tuple[str, ...], values: Mapping[str, Any]) -> str:
    """The text of a valid file, with ``values`` set in the mapping at ``section``.

    Raises:
        FileError: If anything else would change too, as through an anchor.
    """
    text = read_text(path, limit_mb=LIMIT_MB) if path.exists() else ""
    text += "\n" if text and not text.endswith("\n") else ""
    for key, value in values.items():
        place = (*section, key)
        root = yaml.compose(text, yaml.SafeLoader)
        wanted = _merged(_content(root), place, _content(yaml.compose(_inline(value))))
        text = _set(text, root, place, value)
        try:
            as_meant = _content(yaml.compose(text, yaml.SafeLoader)) == wanted
        except yaml.YAMLError:
            as_meant = False
        if not as_meant:
            settings = _inline({str(key): value for key, value in values.items()})
            cause = f"cannot be edited safely; under {'.'.join(section)}, set {settings} by hand"
            raise FileError(path, cause)
    return text


def _set(text: str, node: Any, place: tuple[str, ...], value: Any) -> str:
    if node is None:
        return text + _block(place, value, 0)
    for key, child in node.value:
        if not _is_key(key.value, place):
            continue
        if len(place) == 1:
            return _replace(text, child, value)
        if isinstance(child, yaml.MappingNode):
            return _set(text, child, place[1:], value)
        return _replace(text, child, _nested(place[1:], value))
    if node.flow_style:
        entry = _inline(_nested(place, value))[1:-1]
        end = _end(node.value[-1][1]) if node.value else node.start_mark.index + 1
        return text[:end] + ", " * bool(node.value) + entry + text[end:]
    end = text.index("\n", _end(node)) + 1
    return text[:end] + _block(place, value, node.value[0][0].start_mark.column) + text[end:]


def _is_key(key: str, place: tuple[str, ...]) -> bool:
    return place[0] == (key if isinstance(place[0], Name) else plain_key(key))


def _replace(text: str, node: yaml.Node, value: Any) -> str:
    are_lists = isinstance(node, yaml.SequenceNode) and isinstance(value, list)
    if are_lists and len(node.value) == len(value):
        for item, new in reversed(list(zip(node.value, value, strict=True))):
            text = _replace(text, item, new)
        return text
    start, end = node.start_mark.index, _end(node)
    # A block list may begin at its key's own column, where nothing else may.
    indent = " " * (start == end or text[start : start + 2] == "- ")
    return text[:start] + indent + _inline(value) + text[end:]


def _end(node: yaml.Node) -> int:
    """A block's own end mark lies beyond the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return node.end_mark.index


def _block(place: tuple[str, ...], value: Any, indent: int) -> str:
    if len(place) == 1:
        return f"{' ' * indent}{_inline(_nested(place, value))[1:-1]}\n"
    return f"{' ' * indent}{place[0]}:\n{_block(place[1:], value, indent + 2)}"


def _inline(value: Any) -> str:
    options: dict[str, Any] = {"width": math.inf, "sort_keys": False, "allow_unicode": True}
    return yaml.safe_dump([value], default_flow_style=True, **options).strip()[1:-1]


def _nested(place: tuple[str, ...], value: Any) -> Any:
    return {str(place[0]): _nested(place[1:], value)} if place else value


def _content(node: yaml.Node | None) -> Any:
    """Scalars stay text, and aliases become copies."""
    if isinstance(node, yaml.MappingNode):
        return {key.value: _content(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_content(item) for item in node.value]
    return node.value if node else None


def _merged(content: Any, place: tuple[str, ...], value: Any) -> Any:
    if not place:
        return value
    merged = content if isinstance(content, dict) else {}
    key = next((key for key in merged if _is_key(key, place)), place[0])
    return merged | {key: _merged(merged.get(key), place[1:], value)}
