"""The planner's decisions and its scene as messages."""

from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Point
from mirrorhead_msgs.msg import Attention, ConfirmedLook, Goal, Intent, SceneTarget
from mirrorhead_msgs.msg import Scene as SceneMessage
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory

from mirrorhead.arrays import Floats
from mirrorhead.attention.body import Aim
from mirrorhead.attention.looks import Look
from mirrorhead.attention.planner import GestureNews, Planner
from mirrorhead.attention.reading import Belief
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import Target
from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.messages.stamps import seconds_from_stamp, stamp_from_seconds


def point_message(position: Floats | Sequence[float]) -> Point:
    x, y, z = map(float, position)
    return Point(x=x, y=y, z=z)


def intent_message(belief: Belief, header: Header) -> Intent:
    probabilities = belief.probabilities
    return Intent(header=header, names=[*probabilities], probabilities=[*probabilities.values()])


def attention_message(
    planner: Planner, aim: Aim | None, confirmed: Sequence[Look], header: Header
) -> Attention:
    message = Attention(header=header, mode=planner.mode, state=Attention.IDLE)
    message.confirmed = [_confirmed_look(look) for look in confirmed]
    if proposal := planner.proposal:
        message.proposed, message.proposed_point = proposal.goal, point_message(proposal.point)
    if aim and aim.point is not None:
        message.state, message.target = aim.state, aim.target
        message.point = point_message(aim.point)
    return message


def scene_message(scene: Scene, header: Header) -> SceneMessage:
    return SceneMessage(
        header=header,
        targets=[
            SceneTarget(name=name, position=point_message(t.position), saliency=t.saliency)
            for name, t in scene.targets.items()
        ],
        surface_names=[*scene.surface_heights],
        surface_heights=[*scene.surface_heights.values()],
    )


def scene_from_message(message: SceneMessage) -> Scene:
    targets = {
        t.name: Target(position=(t.position.x, t.position.y, t.position.z), saliency=t.saliency)
        for t in message.targets
    }
    return Scene(targets, dict(zip(message.surface_names, message.surface_heights, strict=True)))


def news_from_goal(message: Goal) -> GestureNews:
    return GestureNews(
        probability=float(np.clip(np.nan_to_num(1 - message.unknown), 0, 1)),
        under_way=message.under_way,
        teaching=bool(message.teaching),
        recognized=message.recognized,
    )


def gesture_from_trajectory(states: JointTrajectory) -> tuple[Floats, Floats]:
    """Times, and the neck's yaw, pitch and roll at each."""
    if list(states.joint_names) != ["yaw", "pitch", "roll"]:
        raise MirrorheadError(f"it moves {', '.join(states.joint_names)}, and not a head")
    times_s = [seconds_from_stamp(point.time_from_start) for point in states.points]
    return np.array(times_s), np.array([point.positions for point in states.points])


def _confirmed_look(look: Look) -> ConfirmedLook:
    return ConfirmedLook(
        face=look.face,
        point=point_message(look.point),
        start=stamp_from_seconds(look.start_s),
        end=stamp_from_seconds(look.end_s),
        probability=look.probability,
    )
