"""The node that plays a recording into the stack, frame by frame, and records what comes out."""

import time
from pathlib import Path
from typing import Any

from mirrorhead_msgs.msg import HeadPoses
from mirrorhead_msgs.srv import SetInstructor
from rclpy.publisher import Publisher
from rclpy.serialization import deserialize_message
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage

from mirrorhead.errors import FileError
from mirrorhead.study import recorded
from mirrorhead.study.bag import Topic
from mirrorhead.study.bag_reader import BagReader
from mirrorhead_nodes.messages.study import described_topic
from mirrorhead_nodes.study.recorder import (
    CAMERA_INFO,
    ESTIMATOR,
    IMAGES,
    RELIABLE,
    TOPICS,
    Recorder,
)
from mirrorhead_nodes.study.scripted import ANSWER_TIMEOUT_S, Steps
from mirrorhead_nodes.study.tape import MAX_WAITING

FACES = "/faces"
# What happened in the room cannot be computed again, so it is copied.
COPIED = (recorded.JOINT_STATES, recorded.SCENE, recorded.MARKERS, recorded.UTC, "/head/status")
# The estimator answers no frame for which it lacks joint angles.
FRAME_TIMEOUT_S = 1.0


class Replayer(Recorder):
    """It waits for each frame's answer, so that no frame is dropped on a slow machine."""

    def __init__(self, **options: Any) -> None:
        super().__init__("replayer", 0.001, **options)
        self._bag = BagReader(Path(self.parameter("recording", "", "What to play.")))
        from_images = self.parameter("from_images", False, "Find the faces anew, in the images.")
        self._paced = self.parameter("real_time", False, "Play no faster than it was recorded.")
        self._frames = IMAGES if from_images else FACES
        self._computed = ["head_poses", "intent", "attention"] + ["faces"] * from_images
        kinds = {f"/{name}": TOPICS[name] for name in ("joint_states", "head/status", "faces")}
        if from_images:
            del kinds[FACES]
            kinds |= {IMAGES: (CompressedImage, RELIABLE), CAMERA_INFO: (CameraInfo, RELIABLE)}
        self._inputs: dict[str, Publisher] = {
            name: self.create_publisher(kind, name[1:], qos) for name, (kind, qos) in kinds.items()
        }
        self._clock_publisher = self.create_publisher(Clock, "/clock", 1)
        self.create_subscription(HeadPoses, "head_poses", self.on_poses, RELIABLE)
        estimator = self._bag.provenance.get("parameters", {}).get(ESTIMATOR, {})
        locked = estimator.get("lock_instructor") and not from_images
        self._locked_face = _first_instructor(self._bag) if locked else None
        self._time_ns = 0
        self.frames = 0

    def arrival_ns(self) -> int:
        return self._time_ns

    def script(self) -> Steps[None]:
        kept = (
            "participant",
            "study",
            "seed",
            "files",
            "instructor",
            "instructor_files",
            "calibration",
        )
        about = {key: value for key, value in self._bag.provenance.items() if key in kept}
        topics = {name: TOPICS[name] for name in self._computed}
        yield from self.start_recording(topics, about | {"replay_of": str(self._bag.path)})
        yield from self.until(self._inputs[self._frames].get_subscription_count, ANSWER_TIMEOUT_S)
        assert self.tape
        started_s = None
        for topic, time_ns, data in self._bag.messages():
            self._time_ns = time_ns
            if self._paced:
                started_s = started_s or time.monotonic() - self._time_ns * 1e-9
                while time.monotonic() < started_s + self._time_ns * 1e-9 and not self.stopping:
                    yield
            if self.stopping:
                break
            yield from self._play(topic, data)
            while self.tape.backlog > MAX_WAITING / 2:
                yield
            self.tape.check()
        self.tape.close()
        self.tape.check()

    def _play(self, topic: Topic, data: bytes) -> Steps[None]:
        assert self.tape
        if topic.name in COPIED or topic.name == FACES == self._frames:
            self.tape.put(topic, self._time_ns, data)
        if publisher := self._inputs.get(topic.name):
            if topic.type_hash != described_topic(topic.name, publisher.msg_type).type_hash:
                raise FileError(self._bag.path, f"{topic.name} has another version of {topic.type}")
            before = self.poses
            if topic.name == self._frames:
                self._clock_publisher.publish(Clock(clock=Time(nanoseconds=self._time_ns).to_msg()))
            publisher.publish(data)
            yield
            if topic.name == self._frames:
                self.frames += yield from self.until(
                    lambda: self.poses is not before, FRAME_TIMEOUT_S
                )
                yield from self._choose_as_recorded()

    def _choose_as_recorded(self) -> Steps[None]:
        """The operator may have locked the study to a face other than the nearest."""
        for pose in self.poses.poses if self.poses else ():
            if pose.face == self._locked_face:
                self._locked_face = None
                if not pose.instructor:
                    name = self._bag.provenance["instructor"]
                    request = SetInstructor.Request(name=name, face=pose.face)
                    yield from self.call(SetInstructor, f"{ESTIMATOR}/set_instructor", request)


def _first_instructor(bag: BagReader) -> int | None:
    frames = (deserialize_message(data, HeadPoses) for *_, data in bag.messages([recorded.POSES]))
    return next((pose.face for frame in frames for pose in frame.poses if pose.instructor), None)
