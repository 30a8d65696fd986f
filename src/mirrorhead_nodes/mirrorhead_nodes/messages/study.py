"""Study markers as messages, and the description of any message type for a recording."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

from ament_index_python import get_package_share_path
from mirrorhead_msgs.msg import StudyMarker
from std_msgs.msg import Header

from mirrorhead.study.bag import Topic
from mirrorhead.study.markers import Marker
from mirrorhead_nodes.messages.attention import point_message
from mirrorhead_nodes.messages.stamps import stamp_from_seconds

SEPARATOR = "\n" + "=" * 80 + "\n"


def marker_message(marker: Marker) -> StudyMarker:
    fields = asdict(marker)
    header = Header(stamp=stamp_from_seconds(fields.pop("time_s")), frame_id="base_link")
    return StudyMarker(header=header, point=point_message(fields.pop("point")), **fields)


@cache
def described_topic(name: str, message_type: type, *, latched: bool = False) -> Topic:
    """From the files that ROS installs beside each message."""
    type_name = f"{message_type.__module__.partition('.')[0]}/msg/{message_type.__name__}"
    used = json.loads(_installed(type_name, "json").read_bytes())["type_hashes"]
    hashes = {entry["type_name"]: entry["hash_string"] for entry in used}
    texts = {kind: _installed(kind, "msg").read_text(encoding="utf-8") for kind in hashes}
    parts = [texts.pop(type_name)]
    parts += [f"MSG: {kind.replace('/msg/', '/')}\n{text}" for kind, text in texts.items()]
    return Topic(name, type_name, SEPARATOR.join(parts), hashes[type_name], latched)


def _installed(type_name: str, suffix: str) -> Path:
    package, _, rest = type_name.partition("/")
    return get_package_share_path(package) / f"{rest}.{suffix}"
