"""SIGKILL for one node after another, at random moments, while a calibration is being saved."""

import time

import numpy as np
from geometry_msgs.msg import Point
from mirrorhead_msgs.msg import Goal
from mirrorhead_msgs.srv import Calibrate
from sensor_msgs.msg import JointState

from bench.results import Result, at_most
from bench.stack._rig import LatencyProbe, desk, mirroring_graph, start, stop
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.stored import head_folder
from mirrorhead.goals import gestures
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes import shared_memory
from mirrorhead_nodes.hosting import Host

RESPAWN_DELAY_S = 0.2  # As in the launch files.
LOOK = Calibrate.Request(point=Point(x=0.0, y=0.1, z=0.15), duration_s=0.2)


def _dead_segments():
    """Each restart removes those of earlier kills, so that at most the last one is left."""
    time.sleep(shared_memory.SETTLING_S)
    return shared_memory.remove_dead_segments()


def measure(full):
    rng, kills = np.random.default_rng(0), 100 if full else 12
    with desk() as folder, Host() as host:
        taught = head_folder(HeadDescription.load(folder / "head.yaml").name) / gestures.FILE_NAME
        gestures.built_in_gestures().forget("nod").save(taught)
        taught_bytes = taught.read_bytes()
        nodes = mirroring_graph(folder)
        processes = [start([node]) for node in nodes]
        try:
            times_s, lost = [], 0
            probe = LatencyProbe(host)
            joints = host.collect(JointState, "joint_states")
            goals = host.collect(Goal, "goal")
            probe.wait_for_frames(60)
            saving = host.client.create_client(Calibrate, "head_pose_estimator/calibrate")
            host.client.create_timer(0.05, lambda: saving.call_async(LOOK))
            for kill in range(kills):
                looks = _answer(host, saving).looks
                host.spin_until(lambda: False, rng.uniform(0.1, 1))
                victim = kill % len(nodes)
                processes[victim].kill()
                killed_s = time.monotonic()
                host.spin_until(lambda: False, RESPAWN_DELAY_S)
                processes[victim] = start([nodes[victim]])
                _wait_until_following(host, probe, joints, goals)
                times_s.append(time.monotonic() - killed_s)
                reply = _answer(host, saving)
                lost += (
                    not reply.success or reply.looks < looks or taught.read_bytes() != taught_bytes
                )
            dead = _dead_segments()
        finally:
            for process in processes:
                stop(process)
    yield Result(f"{kills} kills: median time until following again, s", np.median(times_s))
    yield at_most(f"{kills} kills: longest time until following again, s", max(times_s), 5)
    yield at_most(f"{kills} kills: stored models lost or damaged", lost, 0)
    yield at_most(f"{kills} kills: dead shared-memory segments left", dead, 1)


def _answer(host, client):
    """A request is lost if it is sent before the restarted node has been discovered."""
    for _ in range(10):
        if host.spin_until((reply := client.call_async(LOOK)).done, 1):
            return reply.result()
    raise MirrorheadError(f"{client.srv_name} did not answer")


def _wait_until_following(host, probe, joints, goals):
    """New images lead to commands, the head really turns, and the recogniser reports."""
    goals.clear()
    probe.wait_for_frames(1)
    joints.clear()
    moved = host.spin_until(lambda: goals and len({m.position[0] for m in joints}) > 2, 60)
    if not moved:
        raise MirrorheadError("the head did not move again")
