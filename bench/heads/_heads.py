"""The emulated heads that the parts measure."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.results import ROOT
from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.emulators.rig import Rig
from mirrorhead.heads.emulators.stand_in import StandIn

KINDS = ("biclops", "dynamixel")
USUAL_BAUDS = {"biclops": (9600, 115200), "dynamixel": (57600, 115200)}


def head_file(kind: str) -> Path:
    return ROOT / "config" / "heads" / f"{kind}.yaml"


@contextmanager
def stand_in(kind: str, **options: Any) -> Iterator[StandIn]:
    with tempfile.TemporaryDirectory() as folder:
        yield StandIn(head_file(kind), Path(folder), **options)


def homed_rig(emulated: StandIn) -> Rig:
    rig = Rig(emulated)
    if failure := rig.home():
        raise MirrorheadError(failure)
    return rig
