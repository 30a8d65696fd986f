"""What the simulated instructor does in the gesture benchmarks.

These curves are written apart from the product's own demonstrations of a nod and a shake.
"""

import math

import numpy as np
from mirrorhead_msgs.action import TeachGoal
from mirrorhead_msgs.msg import Goal
from rclpy.action import ActionClient

from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_sim.instructor import minimum_jerk

BUILT_IN = ("nod", "shake")
TAUGHT = ("circle", "eight", "tilt")


def draw_gesture(name, rng, spread):
    """A curve and its duration. Speed and size are each up to ``spread`` times off the usual."""
    speed, size = spread ** rng.uniform(-1, 1, 2)
    cycles, side = rng.choice([2, 3]), rng.choice([-1, 1])
    # People are not quite straight, nor steady in their pace.
    mixing = np.eye(3) + rng.normal(0, 0.06, (3, 3))
    hurry = rng.uniform(-0.05, 0.05)

    def degrees(p):
        turn = math.tau * (minimum_jerk(p) + p * p * (3 - 2 * p) + p) / 3
        fade = min(1.0, 2 * math.sin(math.pi * p))
        return {
            "nod": (0, 16 * math.sin(math.pi * cycles * p) ** 2, 0),
            "shake": (14 * side * fade * math.sin(math.tau * cycles * p), 0, 0),
            "circle": (13 * math.sin(turn), 11 * (math.cos(turn) - 1), 0),
            "eight": (17 * math.sin(turn), 9 * math.sin(2 * turn), 0),
            "tilt": (0, 0, 16 * fade * math.sin(math.tau * p)),
        }[name]

    def curve(phase):
        return size * mixing @ np.radians(degrees(phase + hurry * math.sin(math.tau * phase)))

    usual_s = {
        "nod": 0.5 * cycles,
        "shake": 0.55 * cycles,
        "circle": 1.6,
        "eight": 2.2,
        "tilt": 1.6,
    }
    return curve, usual_s[name] / speed


class Session:
    def __init__(self, stage):
        self.stage, self.goals = stage, []
        stage.node.create_subscription(Goal, "goal", lambda goal: self.goals.append(goal), 100)

    @classmethod
    def with_gestures_taught(cls, stage):
        session = cls(stage)
        client = ActionClient(stage.node, TeachGoal, "goal/teach")
        yield from stage.until(client.server_is_ready, 20)
        for name in TAUGHT:
            yield from stage.mutual_gaze()
            sent = client.send_goal_async(TeachGoal.Goal(name=name, timeout_s=0.0))
            yield from stage.until(sent.done, 20)
            ended = sent.result().get_result_async()
            yield from stage.wait(0.9)
            for _ in range(3):
                yield from session.perform(name, 1.12, rest_s=1.0)
            if not (yield from stage.until(ended.done, 30)) or not ended.result().result.success:
                raise MirrorheadError(f"three demonstrations did not teach {name}")
        return session

    def perform(self, name, spread, rest_s):
        """Returns the time when the gesture ended."""
        stage = self.stage
        curve, duration_s = draw_gesture(name, stage.rng, spread)
        end_s = stage.instructor.gesture(curve, stage.time_s, duration_s)
        yield from stage.wait(duration_s + rest_s)
        return end_s

    def named_since(self, start_s):
        named = [(seconds_from_stamp(g.header.stamp), g.recognized) for g in self.goals]
        return [(time_s, name) for time_s, name in named if name and time_s >= start_s]


def look_around(stage, duration_s):
    """Turn to a target, hold for 1 to 2.5 s, and turn back or on to another."""
    targets = [np.array(target.position) for target in stage.scene.targets.values()]
    end_s, away = stage.time_s + duration_s, False
    while stage.time_s < end_s:
        away = not away or stage.rng.random() < 0.3
        point = targets[stage.rng.integers(len(targets))] if away else stage.instructor.robot_eye
        turned_s = stage.instructor.look_at(point, stage.time_s)
        yield from stage.wait(turned_s - stage.time_s + stage.rng.uniform(1, 2.5))
