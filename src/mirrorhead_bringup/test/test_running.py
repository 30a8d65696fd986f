import math
from functools import partial

import numpy as np
import pytest
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mirrorhead.geometry.camera import CameraModel
from mirrorhead.heads.description import HeadDescription
from mirrorhead_bringup import graph
from mirrorhead_bringup.running import run_simulation
from mirrorhead_nodes.head_contract import check_contract
from mirrorhead_nodes.head_driver import HeadDriver
from mirrorhead_sim.simulator import Simulator

pytestmark = pytest.mark.gazebo


def test_gazebo_renders_what_the_kinematics_predict_also_in_motion():
    """Were an image a step older than its stamp, a fast turn would put it 10 pixels off."""
    lens = CameraModel.from_fov(640, 480, np.radians(70))

    def script(stage):
        seen = {}

        def find_the_blue_ball(time_s, rgb):
            rows, columns = np.nonzero(rgb[..., 2] > 2.2 * rgb[..., 0])
            if rows.size > 1000 and columns.min() > 0 and columns.max() < 639:
                seen[time_s] = (columns.max() + columns.min()) / 2

        stage.node.link.on_image("left", find_the_blue_ball)
        commands = stage.node.create_publisher(JointTrajectory, "head/command", 1)
        for pan in (-0.15, -1.1, -0.15, -1.1):
            point = JointTrajectoryPoint(positions=[pan, 0.2])
            while abs(stage.robot_joints.angles[-1][0] - pan) > 0.001:
                commands.publish(JointTrajectory(joint_names=["pan", "tilt"], points=[point]))
                yield from stage.wait(0.05)
        ball = np.array(stage.scene.targets["blue_ball"].position)
        errors = [
            column - lens.project(stage.camera_at(time_s).from_parent(ball))[0]
            for time_s, column in dict(seen).items()
        ]
        return np.abs(errors)

    others = {"face_detector", "head_pose_estimator", "imitation_planner", "goal_recognizer"}
    errors = run_simulation(script, without=others)
    assert len(errors) > 30
    assert np.median(errors) < 2


def test_the_gazebo_head_keeps_the_contract_of_every_back_end(host):
    def idle(stage):
        yield from stage.wait(math.inf)

    world = {"head": str(graph.GAZEBO_HEAD), "scene": str(graph.DEFAULT_SCENE)}
    host.add(partial(Simulator, idle), world)
    host.add(HeadDriver, {"head": world["head"], "use_sim_time": True})
    check_contract(host, HeadDescription.load(graph.GAZEBO_HEAD))
