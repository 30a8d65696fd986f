"""The node that owns Gazebo, publishes its clock and plays the instructor from a script."""

import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from mirrorhead_msgs.msg import Attention, HeadPoses, Intent
from rosgraph_msgs.msg import Clock

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.messages.stamps import seconds_from_stamp, stamp_from_seconds
from mirrorhead_nodes.node import OK, WARN, MirrorheadNode, Status
from mirrorhead_sim import gazebo_head, topics
from mirrorhead_sim.film import Film
from mirrorhead_sim.gazebo_process import GazeboProcess
from mirrorhead_sim.instructor import JOINTS, Instructor
from mirrorhead_sim.scene import SimulatedScene
from mirrorhead_sim.stage import Script, Stage, Steps
from mirrorhead_sim.transport import GazeboLink
from mirrorhead_sim.world import write_world

SCRIPT_PERIOD_S = 0.02
SILENCE_LIMIT_S = 90.0


class Simulator(MirrorheadNode):
    """``result`` holds what the script returned, once the node is ``finished``."""

    def __init__(self, script: Script, **options: Any) -> None:
        super().__init__("simulator", **options)
        scene = SimulatedScene.load(Path(self.parameter("scene", "", "The scene file.")))
        self.head = HeadDescription.load(Path(self.parameter("head", "", "The true head's file.")))
        self.seed = self.parameter("seed", 0, "Fixes the instructor's habits.", limits=(0, 2**32))
        self._gui = self.parameter("gui", False, "Open Gazebo's window.")
        if self._gui and not os.environ.get("DISPLAY"):
            raise MirrorheadError("Gazebo's window needs a screen, and DISPLAY is not set")
        kinematics = self.head.kinematics
        self.stage = Stage(
            scene=scene,
            kinematics=kinematics,
            instructor=Instructor(scene.instructor, kinematics.gaze_pose(0, 0).position, self.seed),
            node=self,
            rng=np.random.default_rng(self.seed),
            film=Film(),
        )
        self.result: Any = None
        self._script = script
        self._steps: Steps[Any] | None = None
        self._image_times_s: list[float] = []
        self._heard_s = time.monotonic()
        self._started = (self._heard_s, 0.0)
        self._clock_publisher = self.create_publisher(Clock, "/clock", 1)
        for kind, topic, log in (
            (HeadPoses, "head_poses", self.stage.head_poses),
            (Attention, "attention", self.stage.attention),
            (Intent, "intent", self.stage.intents),
        ):
            self.create_subscription(kind, topic, self._keeper(log), 100)
        self._cleanup = ExitStack()
        self._server: GazeboProcess | None = None
        self.create_timer(SCRIPT_PERIOD_S, self._advance, clock=self.steady_clock)

    def destroy_node(self) -> None:
        self.stop_gazebo()
        super().destroy_node()

    def stop_gazebo(self) -> None:
        self._cleanup.close()

    def status(self) -> Status:
        if not self._steps:
            return Status(WARN, "waiting for Gazebo's first image")
        return Status(OK, "running", self.load())

    def load(self) -> dict[str, float]:
        """Results depend on how well the machine kept up, from the first pose onwards."""
        started_s, started_at_s = self._started
        posed = [seconds_from_stamp(message.header.stamp) for message in self.stage.head_poses]
        rendered = sum(posed[0] - 1e-6 < t < posed[-1] + 1e-6 for t in self._image_times_s if posed)
        return {
            "real_time_factor": (self.stage.time_s - started_at_s) / (time.monotonic() - started_s),
            "frames": rendered,
            "dropped_frames": max(rendered - len(posed), 0),
        }

    def _start_gazebo(self) -> GazeboProcess:
        cleanup = self._cleanup
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="mirrorhead-")))
        world = write_world(folder, self.stage.scene, self.head, self.stage.instructor)
        self.link = GazeboLink()
        cleanup.callback(self.link.close)
        arguments = ["-s", "-r", "--headless-rendering", str(world)]
        server = GazeboProcess("server", arguments, folder)
        cleanup.callback(server.stop)
        if self._gui:
            cleanup.callback(GazeboProcess("window", ["-g"], folder).stop)
        self._move_instructor = self.link.joint_mover(JOINTS)
        self.link.on_joints(topics.INSTRUCTOR_JOINTS, JOINTS, self._on_instructor)
        self.link.on_joints(topics.ROBOT_JOINTS, gazebo_head.JOINTS, self._on_robot)
        self.link.on_image("left", self._on_image)
        return server

    @staticmethod
    def _keeper(log: list[Any]) -> Any:
        return lambda message: log.append(message)

    def _on_instructor(self, time_s: float, angles: Floats) -> None:
        self.stage.instructor_joints.append(time_s, angles)
        self._move_instructor(self.stage.instructor.joints_at(time_s))

    def _on_robot(self, time_s: float, angles: Floats) -> None:
        self.stage.robot_joints.append(time_s, angles)
        if self._steps:
            self._clock_publisher.publish(Clock(clock=stamp_from_seconds(time_s)))

    def _on_image(self, time_s: float, rgb: Pixels) -> None:
        self._heard_s = time.monotonic()
        self._image_times_s.append(time_s)
        self.stage.film.add("left", time_s, rgb)

    def _advance(self) -> None:
        if self.finished:
            return
        # Gazebo starts only now, when every node has accepted its files and parameters.
        self._server = self._server or self._start_gazebo()
        self._server.check()
        if time.monotonic() - self._heard_s > SILENCE_LIMIT_S:
            raise MirrorheadError(
                f"Gazebo has sent no image for {SILENCE_LIMIT_S:g} s.{self._server.log()}"
            )
        self._refuse_a_second_head()
        logs = (self.stage.robot_joints, self.stage.instructor_joints)
        if self._steps:
            try:
                next(self._steps)
            except StopIteration as end:
                self.result, self.finished = end.value, True
        elif self._image_times_s and all(log.times_s for log in logs):
            self._started = (time.monotonic(), self.stage.time_s)
            self._steps = self._script(self.stage)

    def _refuse_a_second_head(self) -> None:
        """The planner runs on this clock, so a head that is there first is never moved."""
        if self.count_publishers("head/status") > 1:
            raise MirrorheadError(
                "another head is running under the same names, and the simulation would move it: "
                "stop it, or set ROS_DOMAIN_ID to an unused number"
            )
