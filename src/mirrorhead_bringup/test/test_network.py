"""Two machines, made of network namespaces with a cable between them and nothing else."""

import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from scenarios import PATIENCE_S, Desk

ADDRESSES = {"robot": "10.77.0.1", "workstation": "10.77.0.2"}
LOSE_2_PERCENT = (
    "add table ip loss; add chain ip loss in { type filter hook input priority 0; }; "
    "add rule ip loss in iifname cable numgen random mod 50 == 0 drop"
)
LOOK_AROUND = """
import socket, sys
from mirrorhead_nodes.hosting import Host
with Host() as host:
    host.spin_until(lambda: len(host.client.get_node_names()) > 1, 5)
    print(len(host.client.get_node_names()) - 1)
print(sum(socket.socket().connect_ex((sys.argv[1], int(port))) == 0 for port in sys.argv[2:]))
"""


class Machine:
    def __init__(self, role, cleanup):
        self.name, self._cleanup = f"mirrorhead-{os.getpid()}-{role}", cleanup
        if subprocess.run(["ip", "netns", "add", self.name], capture_output=True).returncode:
            pytest.skip("needs root, to make network namespaces")
        cleanup.callback(subprocess.run, ["ip", "netns", "delete", self.name])
        self.run("sh", "-c", "echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6", check=False)

    def _inside(self, command):
        own_memory = 'mount -t tmpfs tmpfs /dev/shm && exec "$@"'
        return ["ip", "netns", "exec", self.name, "sh", "-c", own_memory, "sh", *command]

    def run(self, *command, check=True):
        return subprocess.run(self._inside(command), check=check, capture_output=True, text=True)

    def start(self, *command, **options):
        process = self._cleanup.enter_context(psutil.Popen(self._inside(command), **options))
        self._cleanup.callback(process.terminate)
        return process

    @property
    def packets_sent(self):
        return int(self.run("cat", "/sys/class/net/cable/statistics/tx_packets").stdout)

    def look_around(self, ports=()):
        """The nodes of the robot that DDS finds from here, and the ports of its that answer."""
        arguments = [LOOK_AROUND, ADDRESSES["robot"], *map(str, ports)]
        found = self.run("env", "MIRRORHEAD_NETWORK=lan", sys.executable, "-c", *arguments)
        return tuple(map(int, found.stdout.split()))


@pytest.fixture
def machines(cleanup):
    if missing := [tool for tool in ("ip", "nft", "faketime") if not shutil.which(tool)]:
        pytest.skip(f"needs {', '.join(missing)}")
    robot, workstation = (Machine(role, cleanup) for role in ADDRESSES)
    robot.run(*f"ip link add cable type veth peer cable netns {workstation.name}".split())
    for machine, address in zip((robot, workstation), ADDRESSES.values(), strict=True):
        steps = ["link set lo up", f"address add {address}/24 dev cable", "link set cable up"]
        for step in [*steps, "route add default dev cable"]:
            machine.run("ip", *step.split())
    return robot, workstation


def eventually(condition):
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.05)


@pytest.mark.gazebo
def test_by_default_nothing_leaves_and_nothing_can_be_reached(machines, tmp_path):
    robot, workstation = machines
    demo = robot.start("mirrorhead", "demo", "--out", tmp_path, stdout=subprocess.PIPE, text=True)
    assert any("looks for the instructor" in line for line in demo.stdout)
    time.sleep(3)  # Discovery repeats its announcements meanwhile.
    assert robot.packets_sent == 0
    listening = robot.run("ss", "--listening", "--tcp", "--numeric", "--no-header").stdout
    ports = [line.split()[3].rpartition(":")[2] for line in listening.splitlines()]
    assert ports
    assert workstation.look_around(ports) == (0, 0)
    assert demo.poll() is None


def test_the_head_follows_across_a_lossy_link_between_clocks_that_disagree(
    machines, tmp_path, cleanup
):
    robot, workstation = machines
    desk = Desk(tmp_path, cleanup)
    for machine in machines:
        machine.run("nft", LOSE_2_PERCENT)
        # Not every kernel can delay packets.
        machine.run(
            *["tc", "qdisc", "add", "dev", "cable", "root", "netem", "delay", "10ms", "2ms"],
            check=False,
        )
    # faketime itself would fork, and not pass on a request to stop.
    library = robot.run("faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD").stdout.strip()
    an_hour_ahead = ["env", f"LD_PRELOAD={library}", "FAKETIME=+1h", "DONT_FAKE_MONOTONIC=1"]
    start = ["mirrorhead", "start", "--network", "lan", "--head", desk.head, "--machine"]
    robot.start(*an_hour_ahead, *start, "robot", "--camera", desk.clip, "--loop")
    workstation.start(*start, "workstation")
    eventually(desk.tracks_the_face())
    assert workstation.look_around()[0] > 0

    robot.run("ip", "link", "set", "cable", "down")
    time.sleep(2)
    stopped_deg = desk.pan_deg
    time.sleep(1)
    assert desk.pan_deg == pytest.approx(stopped_deg, abs=0.2)
    robot.run("ip", "link", "set", "cable", "up")
    eventually(desk.tracks_the_face())
