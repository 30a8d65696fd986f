import subprocess
import sys
import time
from pathlib import Path

from mirrorhead_nodes import shared_memory

NODE = """
import time
from mirrorhead_nodes.hosting import Host
with Host() as host:
    host.client
    print(flush=True)
    time.sleep(100)
"""


def test_a_segment_is_removed_only_once_its_process_is_dead():
    with subprocess.Popen([sys.executable, "-c", NODE], stdout=subprocess.PIPE) as node:
        try:
            node.stdout.readline()
            opened = [link.resolve() for link in Path(f"/proc/{node.pid}/fd").iterdir()]
            (lock,) = (path for path in opened if path.match(f"fastrtps_{'[0-9a-f]' * 16}_el"))
            segment = lock.with_name(lock.name.removesuffix("_el"))
            time.sleep(shared_memory.SETTLING_S)
            shared_memory.remove_dead_segments()
            assert segment.exists()
        finally:
            node.kill()
    shared_memory.remove_dead_segments()
    assert not segment.exists() and not lock.exists()
