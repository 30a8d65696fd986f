from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mirrorhead.heads.description import HeadDescription
from mirrorhead_bringup import graph
from mirrorhead_bringup.urdf import urdf


def test_the_urdf_puts_the_camera_where_the_kinematics_do(tmp_path):
    askew = "position: [0.01, 0.03, 0.05], rpy_deg: [3, -7, 11]"
    text = graph.GAZEBO_HEAD.read_text().replace("position: [0.0, 0.0, 0.048]", askew)
    (tmp_path / "head.yaml").write_text(text)
    head, angles = HeadDescription.load(tmp_path / "head.yaml"), {"pan": 0.7, "tilt": -0.4}

    position, rotation = np.zeros(3), Rotation.identity()
    for joint in ElementTree.fromstring(urdf(head)).iter("joint"):
        xyz, rpy = (np.array(joint.find("origin").get(k).split(), float) for k in ("xyz", "rpy"))
        position, rotation = (
            position + rotation.apply(xyz),
            rotation * Rotation.from_euler("xyz", rpy),
        )
        if joint.get("type") == "revolute":
            axis = np.array(joint.find("axis").get("xyz").split(), float)
            rotation *= Rotation.from_rotvec(axis * angles[joint.get("name")])

    camera = head.kinematics.camera_pose(*angles.values())
    assert position == pytest.approx(camera.position)
    assert rotation.apply([0, 0, 1]) == pytest.approx(camera.rotation[:, 0])
    assert rotation.apply([1, 0, 0]) == pytest.approx(-camera.rotation[:, 1])
