"""A head description as URDF, for robot_state_publisher and RViz."""

import math
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, tostring

from mirrorhead.heads.description import HeadDescription

OPTICAL_RPY = (-math.pi / 2, 0.0, -math.pi / 2)
ZERO = (0.0, 0.0, 0.0)


def urdf(head: HeadDescription) -> str:
    robot = Element("robot", name=head.name)
    SubElement(robot, "link", name="base_link")
    pivot = (0.0, 0.0, head.tilt_axis_height_m)
    for joint, parent, child, origin, axis in (
        (head.pan, "base_link", "pan_link", pivot, "0 0 1"),
        (head.tilt, "pan_link", "tilt_link", ZERO, "0 1 0"),
    ):
        element = _attach(robot, joint.name, "revolute", parent, child, origin, ZERO)
        SubElement(element, "axis", xyz=axis)
        limits = {"lower": joint.min_deg, "upper": joint.max_deg, "velocity": joint.max_speed_deg_s}
        SubElement(
            element, "limit", {k: str(math.radians(v)) for k, v in limits.items()}, effort="1"
        )
    for side, camera in (("left", head.cameras.left), ("right", head.cameras.right)):
        if camera:
            parent, body = "tilt_link" if camera.mount == "head" else "base_link", f"{side}_camera"
            rpy = map(math.radians, camera.rpy_deg)
            _attach(robot, f"{body}_mount", "fixed", parent, body, camera.position, rpy)
            _attach(robot, f"{body}_lens", "fixed", body, f"{body}_optical", ZERO, OPTICAL_RPY)
    return tostring(robot, encoding="unicode")


def _attach(
    robot: Element,
    name: str,
    kind: str,
    parent: str,
    child: str,
    xyz: Iterable[float],
    rpy: Iterable[float],
) -> Element:
    SubElement(robot, "link", name=child)
    joint = SubElement(robot, "joint", name=name, type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    SubElement(joint, "origin", xyz=" ".join(map(str, xyz)), rpy=" ".join(map(str, rpy)))
    return joint
