"""Finds the calibration board in a running camera's images."""

import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.calibration.board import find_corners
from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.camera_input import CameraInput, ImageMessage
from mirrorhead_nodes.hosting import Host
from mirrorhead_nodes.messages.images import pixels_from_message
from mirrorhead_nodes.messages.stamps import seconds_from_stamp

PATIENCE_S = 20.0
APART_S = 0.1
STILL = 0.002  # of the image's width


class BoardWatcher:
    def __init__(self, host: Host, side: str, *, compressed: bool) -> None:
        self._host = host
        self._latest: ImageMessage | None = None
        self._topic = CameraInput(
            host.client,
            f"camera/{side}",
            self._keep,
            compressed=compressed,
            reliable=False,
            hfov_deg=70.0,
        ).topic
        height, width = self._next_pixels().shape[:2]
        self.size = width, height

    def still_corners(self, tries: int) -> Floats | None:
        """The corners, once two new images agree on them, which also outwaits a camera's lag."""
        before = None
        for _ in range(tries):
            corners = find_corners(self._next_pixels())
            if (
                corners is not None
                and before is not None
                and np.abs(corners - before).mean() < STILL * self.size[0]
            ):
                return corners
            before = corners
        return None

    def _keep(self, message: ImageMessage) -> None:
        self._latest = message

    def _next_pixels(self) -> Pixels:
        before = self._latest

        def is_new() -> bool:
            if self._latest is None or before is None:
                return self._latest is not None
            times_s = [seconds_from_stamp(m.header.stamp) for m in (before, self._latest)]
            return abs(times_s[1] - times_s[0]) >= APART_S

        if not self._host.spin_until(is_new, PATIENCE_S):
            raise MirrorheadError(f"no new image came on {self._topic} for {PATIENCE_S:g} s")
        return pixels_from_message(self._latest)
