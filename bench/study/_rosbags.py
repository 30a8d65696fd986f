"""Decodes a recording's poses and joints with rosbags, from the definitions in the file."""

import json
import sys
import time
from pathlib import Path

from rosbags.highlevel import AnyReader

started_s = time.perf_counter()
with AnyReader([Path(sys.argv[1])]) as reader:
    wanted = [c for c in reader.connections if c.topic in ("/head_poses", "/joint_states")]
    count = sum(bool(reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages(wanted))
assert count == sum(connection.msgcount for connection in wanted) > 0
print(json.dumps({"seconds": time.perf_counter() - started_s}))
