"""The numbers in a message of any type, as a state of the world."""

from collections.abc import Iterator, Sequence
from typing import Any

from mirrorhead.errors import MirrorheadError
from mirrorhead.goals.track import MAX_FEATURES

NOT_STATE = ("header", "layout", "stamp", "covariance")


def state_from_message(message: Any, fields: Sequence[str] = ()) -> dict[str, float]:
    """Numbers by their paths, such as ``pose.position.x``; with ``fields``, those under them.

    A JointState gives its positions, under the joints' names.
    """
    if type(message).__name__ == "JointState":
        numbers = iter(sorted(zip(message.name, message.position, strict=False)))
    else:
        numbers = _numbers(message, "")
    state: dict[str, float] = {}
    for count, (path, value) in enumerate(numbers):
        if not fields or any(path == field or path.startswith(f"{field}.") for field in fields):
            state[path] = float(value)
        if len(state) > MAX_FEATURES or count > 20 * MAX_FEATURES:
            raise MirrorheadError(f"it holds over {MAX_FEATURES} numbers; set state_fields")
    for field in fields:
        if not any(path == field or path.startswith(f"{field}.") for path in state):
            raise MirrorheadError(f"it holds no numbers under {field!r}")
    if not state:
        raise MirrorheadError("it holds no numbers")
    return state


def _numbers(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if hasattr(value, "get_fields_and_field_types"):
        for name in value.get_fields_and_field_types():
            if not name.endswith(NOT_STATE):
                yield from _numbers(getattr(value, name), f"{path}.{name}".lstrip("."))
    elif isinstance(value, str | bytes):
        return
    elif hasattr(value, "__len__"):
        for index, item in enumerate(value):
            yield from _numbers(item, f"{path}.{index}")
    else:
        yield path, value
