"""The head back end for Gazebo. Like a real head's chip, it runs the motion profile itself."""

import math
import threading
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from mirrorhead.arrays import Floats
from mirrorhead.files.yaml_file import Section
from mirrorhead.heads.backend import BackendContext, HeadBackend, JointSample, LinkError
from mirrorhead.heads.description import HeadDescription
from mirrorhead.heads.profile import TrapezoidProfile
from mirrorhead_sim import topics
from mirrorhead_sim.transport import GazeboLink

JOINTS = ("pan", "tilt")


class Options(Section):
    """Flaws of a cheap head, for babbling to find. The joint readings stay true."""

    type: str
    gain: float = Field(default=1.0, ge=0.5, le=1.5)
    offset_deg: float = Field(default=0.0, ge=-20, le=20)
    backlash_deg: float = Field(default=0.0, ge=0, le=20)


class GazeboHead(HeadBackend):
    simulated = True
    stamps_in_ros_time = True

    def __init__(self, head: HeadDescription, context: BackendContext) -> None:
        super().__init__(head, context)
        self._options = context.options(Options)
        self._lock = threading.Lock()
        self._profiles: list[TrapezoidProfile] = []
        self._sample: JointSample | None = None
        self._last_read: JointSample | None = None
        self._set_points = np.zeros(2)
        self._link: GazeboLink | None = None

    def connect(self) -> None:
        if not self._link:
            self._link = GazeboLink()
            self._move_joints = self._link.joint_mover(JOINTS)
            self._link.on_joints(topics.ROBOT_JOINTS, JOINTS, self._step)
        if not self._link.heard.wait(timeout=1.0):
            raise LinkError("waiting for Gazebo")

    def read(self) -> JointSample | None:
        sample, previous = self._sample, self._last_read
        self._last_read = sample
        return None if sample is previous else sample

    def move(self, targets_rad: Sequence[float]) -> None:
        with self._lock:
            for profile, target in zip(self._profiles, targets_rad, strict=False):
                profile.target_rad = target

    def stop(self) -> None:
        with self._lock:
            for profile in self._profiles:
                profile.stop()

    def close(self) -> None:
        if self._link:
            self._link.close()
        self._link, self._sample, self._profiles = None, None, []

    def _step(self, time_s: float, angles: Floats) -> None:
        gain, offset = self._options.gain, math.radians(self._options.offset_deg)
        play = math.radians(self._options.backlash_deg) / 2
        with self._lock:
            if not self._sample:
                self._set_points = angles
                self._profiles = [
                    TrapezoidProfile(joint, (angle - offset) / gain)
                    for joint, angle in zip((self.head.pan, self.head.tilt), angles, strict=True)
                ]
            elapsed_s = time_s - self._sample.time_s if self._sample else 0.0
            motors = gain * np.array([p.advance(elapsed_s) for p in self._profiles]) + offset
            self._sample = JointSample(time_s, tuple(angles.tolist()))
        self._set_points = np.clip(self._set_points, motors - play, motors + play)
        self._move_joints(self._set_points)
