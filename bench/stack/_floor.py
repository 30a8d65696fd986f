"""The same messages through nodes that do nothing, but for one run of the landmark network."""

import array

import numpy as np
from mirrorhead_msgs.msg import Attention, Face, Faces, HeadPose, HeadPoses
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mirrorhead.perception.networks import Network
from mirrorhead_bringup.graph import NodeSpec
from mirrorhead_nodes.node import OK, MirrorheadNode, Status


class _Relay(MirrorheadNode):
    def __init__(self, inbound, outbound, **options):
        super().__init__("relay", **options)
        topic, self.message = outbound
        self.publisher = self.create_publisher(type(self.message), topic, 10)
        self.create_subscription(*inbound, self.relay, qos_profile_sensor_data)

    def status(self):
        return Status(OK, "relaying")

    def relay(self, message):
        self.message.header = message.header
        self.publisher.publish(self.message)


class Detector(_Relay):
    def __init__(self, **options):
        faces = Faces(faces=[Face(landmarks=array.array("f", [0.0] * 936))])
        super().__init__((Image, "camera/left/image_raw"), ("faces", faces), **options)
        self._network = Network("face_landmark.tflite")
        self._crop = np.zeros((self._network.side, self._network.side, 3), np.uint8)

    def relay(self, message):
        self._network(self._crop)
        super().relay(message)


class Estimator(_Relay):
    def __init__(self, **options):
        super().__init__((Faces, "faces"), ("head_poses", HeadPoses(poses=[HeadPose()])), **options)


class Planner(_Relay):
    def __init__(self, **options):
        attention = Attention(state=Attention.MIRROR)
        super().__init__((HeadPoses, "head_poses"), ("attention", attention), **options)
        self._commands = self.create_publisher(JointTrajectory, "head/command", 1)
        point = JointTrajectoryPoint(positions=[0.0, 0.0])
        self._command = JointTrajectory(joint_names=["pan", "tilt"], points=[point])

    def relay(self, message):
        self._commands.publish(self._command)
        super().relay(message)


def floor_graph(nodes):
    """The camera and the driver stay as they are."""
    relays = [NodeSpec(n.lower(), f"{__name__}:{n}") for n in ("Detector", "Estimator", "Planner")]
    return relays + [node for node in nodes if node.name in ("camera", "head_driver")]
