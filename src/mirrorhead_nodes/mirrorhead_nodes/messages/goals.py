"""Goals, their posterior and their movements as messages."""

from collections.abc import Sequence

from mirrorhead_msgs.msg import Goal, KnownGoal
from rclpy.duration import Duration
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mirrorhead.goals.repertoire import Repertoire
from mirrorhead.goals.stream import Reading
from mirrorhead.goals.track import Track


def goal_message(header: Header, names: list[str], reading: Reading | None, teaching: str) -> Goal:
    message = Goal(header=header, names=names, teaching=teaching, unknown=1.0)
    if reading is None:
        message.probabilities = [0.0] * len(names)
        return message
    belief = reading.belief
    message.probabilities, message.unknown = belief.probabilities.tolist(), belief.unknown
    message.under_way, message.progress = reading.under_way, belief.progress
    message.recognized = reading.recognized or ""
    message.pb, message.network = list(belief.pb), belief.network
    return message


def known_goal_message(repertoire: Repertoire, name: str, warnings: Sequence[str]) -> KnownGoal:
    network, way = repertoire.usual_way(name)
    return KnownGoal(
        name=name,
        demonstrations=repertoire.taught[name].demonstrations,
        duration_s=way.duration_s,
        pb=repertoire.pb(name).tolist(),
        network=network,
        warnings=list(warnings),
    )


def trajectory_message(track: Track, features: Sequence[str]) -> JointTrajectory:
    points = [
        JointTrajectoryPoint(positions=state, time_from_start=Duration(seconds=time_s).to_msg())
        for time_s, state in zip(track.times_s.tolist(), track.states.tolist(), strict=True)
    ]
    return JointTrajectory(joint_names=list(features), points=points)


def track_from_message(message: JointTrajectory) -> Track:
    times = [Duration.from_msg(p.time_from_start).nanoseconds * 1e-9 for p in message.points]
    return Track(times, [point.positions for point in message.points])
