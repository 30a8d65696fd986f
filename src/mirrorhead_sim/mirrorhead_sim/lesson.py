"""The instructor teaches a new gesture and does it again differently; the robot answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from mirrorhead_msgs.action import TeachGoal
from mirrorhead_msgs.msg import Attention, Goal
from mirrorhead_msgs.srv import ListGoals, SetMode
from rclpy.action import ActionClient

from mirrorhead.arrays import Floats
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_sim.instructor import minimum_jerk
from mirrorhead_sim.stage import Stage, Steps

GESTURE = "circle"
RADIUS_RAD, DURATION_S = math.radians(12), 1.6
REPEAT_SIZE, REPEAT_SPEED = 1.3, 0.8
DEMONSTRATIONS = 3
PATIENCE_S = 20.0


@dataclass
class Lesson:
    """Paths are true yaw and pitch from their start, (samples, 2). ``failure`` says what broke."""

    taught: str = GESTURE
    recognized: str | None = None
    failure: str = ""
    demonstrations: list[Floats] = field(default_factory=list)
    repeat: Floats | None = None
    performed: Floats | None = None
    known: list[Any] = field(default_factory=list)
    readings: list[Goal] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        if self.failure or not self.recognized:
            return self.failure or "not recognised"
        return f"named {self.recognized}" + ("" if self.performed is None else ", performed")


def gesture_lesson(
    stage: Stage, say: Callable[[str], None], start_filming: Callable[[], None]
) -> Steps[Lesson]:
    lesson = Lesson()
    goals: list[Goal] = []
    stage.node.create_subscription(Goal, "goal", lambda message: goals.append(message), 100)
    yield from stage.mutual_gaze()
    say(f"The instructor shows a new gesture, {GESTURE}, {DEMONSTRATIONS} times")
    yield from _teach(stage, lesson)
    if lesson.failure:
        return lesson

    yield from stage.call(SetMode, "planner/set_mode", SetMode.Request(mode="perform"))
    listed = yield from stage.call(ListGoals, "goal/list", ListGoals.Request())
    lesson.known = list(listed.goals)
    say("The instructor does it again, larger and slower")
    start_filming()
    yield from stage.wait(0.5)
    start_s = stage.time_s
    lesson.repeat = yield from _draw_circle(stage, REPEAT_SIZE, REPEAT_SPEED)

    def is_performing() -> bool:
        return bool(stage.attention[-1].state == Attention.PERFORM)

    yield from stage.until(is_performing, 2.0)
    lesson.readings = [goal for goal in goals if seconds_from_stamp(goal.header.stamp) >= start_s]
    lesson.recognized = next((goal.recognized for goal in lesson.readings if goal.recognized), None)
    if is_performing():
        start_s = stage.time_s
        yield from stage.until(lambda: not is_performing(), PATIENCE_S)
        yield from stage.wait(0.3)
        _, joints = stage.robot_joints.between(start_s, stage.time_s)
        lesson.performed = joints - joints[0]
    return lesson


def _teach(stage: Stage, lesson: Lesson) -> Steps[None]:
    client = ActionClient(stage.node, TeachGoal, "goal/teach")
    news: list[TeachGoal.Feedback] = []
    yield from stage.until(client.server_is_ready, PATIENCE_S)
    request = TeachGoal.Goal(name=GESTURE, demonstrations=DEMONSTRATIONS)
    sent = client.send_goal_async(request, lambda message: news.append(message.feedback))
    if not (yield from stage.until(lambda: sent.done() and news, PATIENCE_S)):
        lesson.failure = "the goal recogniser did not answer"
        return
    ended = sent.result().get_result_async()
    shown = lesson.demonstrations

    def has_seen_more_than(count: int) -> bool:
        return bool(news[-1].demonstrations_seen > count)

    yield from stage.wait(1.0)
    # Like a person, the instructor shows it again if the robot asks for more.
    while news[-1].demonstrations_seen < DEMONSTRATIONS and len(shown) < 2 * DEMONSTRATIONS:
        seen = news[-1].demonstrations_seen
        size, speed = stage.rng.uniform(0.9, 1.1, 2)
        shown.append((yield from _draw_circle(stage, size, speed)))
        yield from stage.until(partial(has_seen_more_than, seen), 2.0)
    yield from stage.until(ended.done, 3 * PATIENCE_S)
    lesson.failure = ended.result().result.message if ended.done() else "teaching did not end"


def _draw_circle(stage: Stage, size: float, speed: float) -> Steps[Floats]:
    def curve(phase: float) -> Floats:
        turn = math.tau * (minimum_jerk(phase) + phase) / 2
        return size * RADIUS_RAD * np.array([math.sin(turn), math.cos(turn) - 1, 0])

    start_s = stage.time_s
    end_s = stage.instructor.gesture(curve, start_s, DURATION_S / speed)
    yield from stage.wait(end_s - start_s)
    _, joints = stage.instructor_joints.between(start_s, end_s)
    return joints[:, :2] - joints[0, :2]
