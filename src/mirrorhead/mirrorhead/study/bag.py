"""Recordings as rosbag2 keeps them: a folder with one MCAP file and `metadata.yaml`."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import Writer

from mirrorhead.errors import FileError
from mirrorhead.files.atomic import write_text

FORMAT_VERSION = 1
PROVENANCE = "mirrorhead"

# The version that rosbag2 assumes for the channels of a file that it did not write itself.
ROSBAG2_VERSION = 8
_UNSET = {"sec": 0, "nsec": 0}
LATCHED_QOS = {
    "history": 1,
    "depth": 1,
    "reliability": 1,
    "durability": 1,
    "liveliness": 1,
    **{name: dict(_UNSET) for name in ("deadline", "lifespan", "liveliness_lease_duration")},
    "avoid_ros_namespace_conventions": False,
}


@dataclass(frozen=True)
class Topic:
    """``definition`` is the type's .msg text, followed by that of the types it uses."""

    name: str
    type: str
    definition: str
    type_hash: str = ""
    latched: bool = False

    @property
    def qos(self) -> str:
        return yaml.safe_dump([LATCHED_QOS]) if self.latched else ""


def check_unused(folder: Path) -> None:
    if os.path.lexists(folder):
        raise FileError(folder, "exists already, and a recording never overwrites")


class BagWriter:
    """What was written before the last ``flush`` outlives a crash. Calls may raise FileError."""

    def __init__(self, folder: Path, provenance: Mapping[str, Any]) -> None:
        check_unused(folder)
        self.path = folder / f"{folder.name}_0.mcap"
        self._channels: dict[Topic, int] = {}
        self._counts: Counter[int] = Counter()
        self._first_ns, self._last_ns = 2**63, 0
        with self._naming_the_file():
            folder.mkdir(parents=True)
            self._file = self.path.open("xb")
            self._mcap = Writer(self._file)
            self._mcap.start(profile="ros2")
            described = {"format_version": FORMAT_VERSION, **provenance}
            self._mcap.add_metadata(PROVENANCE, {k: json.dumps(v) for k, v in described.items()})
        self.flush()

    def write(self, topic: Topic, time_ns: int, data: bytes) -> None:
        channel = self._channels.get(topic) or self._register(topic)
        with self._naming_the_file():
            self._mcap.add_message(channel, time_ns, data, time_ns)
        self._counts[channel] += 1
        self._first_ns, self._last_ns = min(self._first_ns, time_ns), max(self._last_ns, time_ns)

    def flush(self, *, to_disk: bool = True) -> None:
        with self._naming_the_file():
            self._mcap.flush()
            if to_disk:
                os.fsync(self._file.fileno())

    def close(self) -> None:
        with self._naming_the_file(), self._file:
            self._mcap.finish()
            self._file.flush()
            os.fsync(self._file.fileno())
        text = yaml.safe_dump({"rosbag2_bagfile_information": self._summary()}, sort_keys=False)
        write_text(self.path.with_name("metadata.yaml"), text)

    def _register(self, topic: Topic) -> int:
        about = {"offered_qos_profiles": topic.qos, "topic_type_hash": topic.type_hash}
        with self._naming_the_file():
            schema = self._mcap.register_schema(topic.type, "ros2msg", topic.definition.encode())
            self._channels[topic] = self._mcap.register_channel(topic.name, "cdr", schema, about)
        return self._channels[topic]

    def _summary(self) -> dict[str, Any]:
        first_ns = min(self._first_ns, self._last_ns)

        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": first_ns},
                "duration": {"nanoseconds": self._last_ns - first_ns},
                "message_count": self._counts.total(),
            }

        topics = [
            {
                "topic_metadata": {
                    "name": topic.name,
                    "type": topic.type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": topic.qos,
                    "type_description_hash": topic.type_hash,
                },
                "message_count": self._counts[channel],
            }
            for topic, channel in self._channels.items()
        ]
        return {
            "version": ROSBAG2_VERSION,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self.path.name],
            "files": [{"path": self.path.name, **extent()}],
            "custom_data": {},
            "ros_distro": os.environ.get("ROS_DISTRO", ""),
        }

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise FileError(self.path, f"cannot be written: {error.strerror}") from error
