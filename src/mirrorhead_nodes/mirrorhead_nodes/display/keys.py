"""What the window's keys do. Nothing here waits: replies arrive as callbacks."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from mirrorhead_msgs.action import TeachGoal
from mirrorhead_msgs.srv import Calibrate, SetMode
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from mirrorhead.attention.scene_file import MAX_NAME_LENGTH, ROBOT
from mirrorhead_nodes.display.feed import Feed
from mirrorhead_nodes.messages.attention import point_message

MODE_KEYS = {"f": "follow", "m": "mirror", "p": "perform", "l": "linear", "i": "idle"}
HELP = MODE_KEYS | {
    "c": "calibrate",
    "t": "teach a gesture",
    "space": "stop the head",
    "r": "resume",
    "Esc": "cancel",
    "q": "quit",
}
SERVICES = {
    "planner/set_mode": SetMode,
    "head_pose_estimator/calibrate": Calibrate,
    "head/stop": Trigger,
    "head/resume": Trigger,
}
ENTER = ("Return", "KP_Enter")
MAX_CALIBRATION_TARGETS = 6


class Keys:
    """``message`` tells the user what has happened, or what to do next."""

    def __init__(self, node: Node, feed: Feed) -> None:
        self.message, self.wants_to_quit = "", False
        self._feed = feed
        self._clients = {name: node.create_client(kind, name) for name, kind in SERVICES.items()}
        self._teacher = ActionClient(node, TeachGoal, "goal/teach")
        self._typed: str | None = None
        self._lesson: Future | None = None
        self._to_look_at: dict[str, Any] = {}
        self._mode_before = ""

    @property
    def wanted_target(self) -> str:
        return next(iter(self._to_look_at), "")

    def destroy(self) -> None:
        """A lesson or a calibration that was begun here does not outlast the window."""
        self.cancel()
        self._teacher.destroy()

    def press(self, key: str, character: str = "") -> None:
        """``key`` is Tk's name for it."""
        letter = key.lower()
        if key == "space":  # Even while a name is typed: stopping must always work.
            self.cancel()
            self._call("head/stop", Trigger.Request(), lambda _: "Stopped; r resumes.")
        elif key == "Escape":
            self.cancel()
        elif self._typed is not None:
            self._type(self._typed, key, character)
        elif self._to_look_at and (key in ENTER or letter == "c"):
            self._confirm_look()
        elif letter in MODE_KEYS:
            self._mode_before = ""
            self.cancel()
            self._set_mode(MODE_KEYS[letter])
        elif letter == "c":
            self._begin_calibration()
        elif letter == "t":
            self.cancel()
            self._type("", "", "")
        elif letter == "r":
            self._call("head/resume", Trigger.Request(), lambda _: "Resumed.")
        elif letter == "q":
            self.wants_to_quit = True

    def cancel(self) -> None:
        """Leave whatever was begun here."""
        if lesson := self._lesson:
            if lesson.done():
                lesson.result().cancel_goal_async()
            else:
                lesson.add_done_callback(lambda sent: sent.result().cancel_goal_async())
        if self._mode_before:
            self._set_mode(self._mode_before)
        self._typed = self._lesson = None
        self._to_look_at, self._mode_before, self.message = {}, "", ""

    def _call(self, service: str, request: Any, on_success: Callable[[Any], str | None]) -> None:
        def tell(reply: Future) -> None:
            result = reply.result()
            self.message = (
                on_success(result) if result.success else result.message
            ) or self.message

        if self._clients[service].service_is_ready():
            self._clients[service].call_async(request).add_done_callback(tell)
        else:
            self.message = f"Nothing offers {service}."

    def _set_mode(self, mode: str) -> None:
        self._call("planner/set_mode", SetMode.Request(mode=mode), lambda _: None)

    def _begin_calibration(self) -> None:
        self.cancel()
        head, targets = self._feed.head, list(self._feed.scene.targets.items())
        robot = head.kinematics.gaze_pose(0, 0).position if head else np.zeros(3)
        chosen = targets[:: max(math.ceil(len(targets) / MAX_CALIBRATION_TARGETS), 1)]
        self._to_look_at = {ROBOT: robot} | {name: target.position for name, target in chosen}
        attention = self._feed.fresh("attention")
        if attention and attention.mode not in ("idle", "directed"):
            self._mode_before = attention.mode
            self._set_mode("directed")  # The head keeps the face in view, and follows no look.
        self.message = self._request()

    def _request(self) -> str:
        name = "the robot" if self.wanted_target == ROBOT else self.wanted_target
        return f"Look at {name} for a second, and press Enter while you still do."

    def _confirm_look(self) -> None:
        name = self.wanted_target

        def go_on(reply: Any) -> str | None:
            if self._to_look_at.pop(name, None) is None:
                return None
            was = f"That look read {math.degrees(reply.error):.0f}° off."
            if self._to_look_at:
                return f"{was} {self._request()}"
            self.cancel()
            return f"{was} Calibrated."

        request = Calibrate.Request(point=point_message(self._to_look_at[name]), duration_s=0.7)
        self._call("head_pose_estimator/calibrate", request, go_on)

    def _type(self, typed: str, key: str, character: str) -> None:
        if key in ENTER and typed:
            self._typed = None
            self._teach(typed)
            return
        if key == "BackSpace":
            typed = typed[:-1]
        elif character.isprintable():
            typed = (typed + character)[:MAX_NAME_LENGTH]
        self._typed, self.message = typed, f"Name the gesture in one word, then Enter: {typed}_"

    def _teach(self, name: str) -> None:
        if not self._teacher.server_is_ready():
            self.message = "Nothing offers goal/teach."
            return
        goal = TeachGoal.Goal(name=name)

        def on_news(news: Any) -> None:
            state, number = news.feedback.state, news.feedback.demonstrations_seen + 1
            turn = f"{number} of {goal.demonstrations}"
            if self._lesson is lesson:
                self.message = {
                    "waiting": f"Hold still, show {name} ({turn}), and hold still again.",
                    "recording": f"Recording {name} ({turn})…",
                }.get(state, f"Learning {name}…")

        def on_end(ended: Future) -> None:
            if self._lesson is lesson:
                result, self._lesson = ended.result().result, None
                learned = "; ".join([f"Learned {name}", *result.goal.warnings]) + "."
                self.message = learned if result.success else result.message

        def on_answer(sent: Future) -> None:
            if sent.result().accepted:
                sent.result().get_result_async().add_done_callback(on_end)
            else:
                self._lesson, self.message = None, "goal/teach did not accept the request."

        self.message = f"Teaching {name}…"
        self._lesson = lesson = self._teacher.send_goal_async(goal, on_news)
        lesson.add_done_callback(on_answer)
