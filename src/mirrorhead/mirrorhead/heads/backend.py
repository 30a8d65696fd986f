"""What a kind of head implements. Only `HeadController` calls it, from one thread."""

import pkgutil
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

import serial
from pydantic import ConfigDict, create_model

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.files.yaml_file import Section, SectionT, load_yaml
from mirrorhead.heads.description import HeadDescription

BUILT_IN = {
    "biclops": "mirrorhead.heads.biclops.head:BiclopsHead",
    "dynamixel": "mirrorhead.heads.dynamixel.head:DynamixelHead",
}


class LinkError(MirrorheadError):
    """The head does not answer. The controller closes the back end and connects again."""


class PortError(LinkError):
    """The port itself cannot be opened, whatever is behind it."""


class HeadFault(MirrorheadError):
    """The head answers but must not move, until somebody has looked at it and resumed."""


@dataclass(frozen=True)
class JointSample:
    """Measured angles, in the order of `HeadDescription.joints`.

    ``time_s`` is on the context's clock, or ROS time if the back end sets ``stamps_in_ros_time``.
    """

    time_s: float
    positions_rad: tuple[float, ...]


class Clock(Protocol):
    def monotonic(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


@dataclass(frozen=True)
class BackendContext:
    """What a back end gets from its surroundings. ``node`` is the driver's, where there is ROS."""

    head_file: Path
    node: Any = None
    clock: Clock = field(default_factory=lambda: time)
    open_port: Callable[..., serial.Serial] = serial.Serial

    def options(self, schema: type[SectionT]) -> SectionT:
        """Check the file's ``backend`` section, ``type`` included, against ``schema``."""
        whole_file: Any = create_model("HeadFile", __base__=_AnyKeys, backend=(schema, ...))
        return load_yaml(self.head_file, whole_file).backend


class _AnyKeys(Section):
    model_config = ConfigDict(extra="ignore")


class HeadBackend(ABC):
    """The constructor checks the options; the methods may raise LinkError or HeadFault."""

    simulated = False
    stamps_in_ros_time = False
    # Set where something else, such as the robot's own driver, publishes these joints.
    joints_published_elsewhere = False
    # False while the angles are unknown. Then `read` returns None and `move` is not called.
    homed = True
    # For the user: what answered on connecting, and what was odd in the options.
    identity = ""
    warnings: Sequence[str] = ()

    def __init__(self, head: HeadDescription, context: BackendContext) -> None:
        self.head = head
        self.context = context

    @abstractmethod
    def connect(self) -> None:
        """Open the link, and hold the head where it is, without a jump."""

    @abstractmethod
    def read(self) -> JointSample | None:
        """Return a new sample, or None if there is none yet. Called about 50 times a second."""

    @abstractmethod
    def move(self, targets_rad: Sequence[float]) -> None:
        """Set off for targets inside the limits, within each joint's speed and acceleration.

        Called when the targets change, also in motion. The head must come to rest on them, or
        sooner, if nothing is ever called again.
        """

    @abstractmethod
    def stop(self) -> None:
        """Begin to brake at the acceleration limit, and then hold."""

    @abstractmethod
    def close(self) -> None:
        """Release the link, letting a stop finish. Raises nothing, whether connected or not."""

    def home(self) -> Generator[None, None, None]:
        """Find the angles, yielding often. If it is abandoned, `stop` is called next."""
        yield from ()

    def relax(self) -> None:  # noqa: B027
        """Switch the motors off until the next `connect`, where the head can."""

    def probe(self) -> None:
        """Open the link and identify the head, and leave its motors as they are."""
        raise LinkError("this back end cannot be tried without driving it")

    def survey(self) -> str:
        """After `connect` has failed, look for the head in other ways, and say what was found."""
        return ""


def load_backend(context: BackendContext) -> HeadBackend:
    """Make the back end that the head's file names. Nothing is opened yet."""
    head = HeadDescription.load(context.head_file)
    kind = head.backend.type.lower()
    if kind in BUILT_IN:
        return pkgutil.resolve_name(BUILT_IN[kind])(head, context)
    added = metadata.entry_points(group="mirrorhead.head_backends")
    if kind not in added.names:
        known = ", ".join(sorted({*BUILT_IN, *added.names}))
        raise FileError(context.head_file, f"backend.type: {kind!r} is not one of {known}")
    return added[kind].load()(head, context)


def connect_patiently(
    backend: HeadBackend, attempts: int = 16, *, only_probe: bool = False
) -> None:
    """Connect outside a controller. A back end may try another baud rate on each attempt."""
    for attempts_left in reversed(range(attempts)):
        try:
            backend.probe() if only_probe else backend.connect()
            break
        except LinkError as error:
            backend.close()
            if isinstance(error, PortError) or not attempts_left:
                raise
