"""An emulated stand-in for a described head, with the files that lead a driver to it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from mirrorhead.errors import FileError
from mirrorhead.files.atomic import write_text
from mirrorhead.heads.backend import BackendContext, connect_patiently, load_backend
from mirrorhead.heads.description import HeadDescription
from mirrorhead.heads.dynamixel.head import Options as DynamixelOptions
from mirrorhead.heads.emulators.biclops import PAN, TILT, VERGE, BiclopsEmulator
from mirrorhead.heads.emulators.biclops_cfg import cfg_text
from mirrorhead.heads.emulators.dynamixel import DynamixelEmulator
from mirrorhead.heads.emulators.line import Device, Line
from mirrorhead.heads.emulators.pmd_axis import AxisBuild
from mirrorhead.heads.emulators.virtual import VirtualCable
from mirrorhead.heads.emulators.xm430 import Xm430

SERVO_START_DEG = 8.0


class StandIn:
    """Writes ``head_file`` into ``folder``. A driver that loads it looks for the head at ``port``.

    ``backend`` overrides keys of that section, and ``device`` replaces the usual emulator.
    """

    def __init__(
        self, real_head_file: Path, folder: Path, *, device: Device | None = None, **backend: Any
    ) -> None:
        self.head_file, self.port = folder / "head.yaml", folder.resolve() / "port"
        fields = HeadDescription.load(real_head_file).model_dump(mode="json", exclude_unset=True)
        kind = fields["backend"]["type"].lower()
        # Under another name, so that its stop and what it learns never reach the real head.
        fields["name"] = f"emulated-{fields['name']}"[:64].rstrip(" '-")
        fields["backend"] |= {"port": str(self.port)} | backend
        if kind == "biclops":
            builds: Sequence[AxisBuild] = (PAN, TILT, VERGE) if "verge" in fields else (PAN, TILT)
            if isinstance(device, BiclopsEmulator):
                builds = [axis.build for axis in device.axes]
            device = device or BiclopsEmulator(builds)
            fields["backend"]["config"] = "biclops.cfg"
            if "counts_per_revolution" not in backend:
                fields["backend"].pop("counts_per_revolution", None)
            write_text(folder / "biclops.cfg", cfg_text(builds))
        elif kind == "dynamixel":
            options = BackendContext(real_head_file).options(DynamixelOptions)
            servos = [Xm430(servo_id, SERVO_START_DEG) for servo_id in options.ids]
            device = device or DynamixelEmulator(servos, backend.get("baud", options.baud))
        else:
            raise FileError(
                real_head_file, f"there is no emulator for {kind}: only for biclops and dynamixel"
            )
        write_text(self.head_file, yaml.safe_dump(fields, sort_keys=False, allow_unicode=True))
        self.head = HeadDescription.load(self.head_file)
        self.line = Line(device)

    def context(self, cable: VirtualCable) -> BackendContext:
        return BackendContext(self.head_file, clock=cable, open_port=cable.open_port)

    def true_angles_deg(self, time_s: float) -> tuple[float, ...]:
        """Where the joints really were at a recent moment of the device's time."""
        return tuple(
            joint.sign * mechanism.angle_at(time_s) + joint.offset_deg
            for joint, mechanism in zip(self.head.joints, self.line.device.mechanisms, strict=False)
        )

    def home(self) -> None:
        """Let the real driver home it, in no time."""
        backend = load_backend(self.context(VirtualCable(self.line)))
        try:
            connect_patiently(backend)
            for _ in backend.home():
                backend.context.clock.sleep(0.02)
        finally:
            backend.close()
