"""The node that takes over a running stack for one participant's study, and records it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from mirrorhead_msgs.msg import Attention, HeadPoses, Intent, StudyMarker
from mirrorhead_msgs.msg import Scene as SceneMessage
from mirrorhead_msgs.srv import DirectLook, OperateStudy, SetInstructor
from rclpy.task import Future

from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ROBOT
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.text import read_text
from mirrorhead.files.yaml_file import LIMIT_MB
from mirrorhead.study import markers, recorded
from mirrorhead.study.conductor import Conductor
from mirrorhead.study.design import Study
from mirrorhead.study.yoking import load_yokes
from mirrorhead_nodes.messages.attention import scene_from_message
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_nodes.messages.study import marker_message
from mirrorhead_nodes.node import OK, Status
from mirrorhead_nodes.study.recorder import ESTIMATOR, LATCHED, PLANNER, RELIABLE, TOPICS, Recorder
from mirrorhead_nodes.study.scripted import ANSWER_TIMEOUT_S, Steps

DIRECTED = "directed"
PERIOD_S = 0.005
SILENCE_S = 3.0
STALL_S = 0.1
STUCK_S = 0.3
REMINDER_S = 1.0
# DDS drops what a process sent just before it ended, such as the answer to `stop`.
LINGER_S = 0.5


class StudyRunner(Recorder):
    def __init__(self, **options: Any) -> None:
        super().__init__("study", PERIOD_S, **options)
        path = Path(self.parameter("study", "", "The study file."))
        yoke_to = self.parameter(
            "yoke_to", "", "The recording for yoked trials, if not the file's."
        )
        self._face = self.parameter(
            "face", 0, "The participant's face; 0 for the instructor's.", limits=(0, 2**32 - 1)
        )
        self.study = Study.load(path)
        self._about = {
            "study": read_text(path, limit_mb=LIMIT_MB),
            "seed": self.study.seed,
            "yoke_to": yoke_to,
        }
        self._yokes = load_yokes(
            self.study, self.participant, path.parent, Path(yoke_to) if yoke_to else None
        )
        self.conductor: Conductor | None = None
        self._scene: Scene | None = None
        self._settings_before: dict[str, dict[str, Any]] = {}
        self._attention = Attention()
        self._stepped_s = self._without_images_s = self._without_planner_s = 0.0
        self._stuck_s = 0.0
        self._markers = self.create_publisher(StudyMarker, "study/markers", RELIABLE)
        self.create_subscription(SceneMessage, "scene", self._on_scene, LATCHED)
        self.create_subscription(Attention, "attention", self._on_attention, RELIABLE)
        self.create_subscription(Intent, "intent", self._on_intent, RELIABLE)
        self.create_service(OperateStudy, "study/operate", self._operate)

    def status(self) -> Status:
        if not self.conductor:
            return super().status()
        return Status(OK, self.conductor.description, {"folder": self.out})

    def script(self) -> Steps[None]:
        try:
            if (yield from self._prepare()):
                yield from self._conduct()
        except MirrorheadError:
            with suppress(MirrorheadError):
                yield from self._hand_back()
            raise
        yield from self._hand_back()
        yield from self.until(lambda: False, LINGER_S)

    def on_poses(self, message: HeadPoses) -> None:
        self.poses, self._without_images_s = message, 0.0

    def _prepare(self) -> Steps[bool]:
        if not (yield from self.attach()):
            return False
        self._looks = yield from self.connect(DirectLook, "planner/look")
        yield from self.until(lambda: self._scene and self._attention.mode, ANSWER_TIMEOUT_S)
        # A directed planner hints at another study, which DDS may not have discovered yet.
        patience_s = ANSWER_TIMEOUT_S if self._attention.mode == DIRECTED else 0.0
        if (yield from self.until(lambda: self.count_publishers("study/markers") > 1, patience_s)):
            raise MirrorheadError("another study is running on this head")
        conductor = Conductor(self.study, self.participant, self._scene or Scene(), self._yokes)
        yield from self._change(PLANNER, {"mode": DIRECTED})
        yield from self._change(ESTIMATOR, {"learn": self.study.learn})
        yield from self._choose_participant()
        if self.stopping:
            return False
        yield from self._change(ESTIMATOR, {"lock_instructor": self.study.lock_instructor})
        topics = {name: kind for name, kind in TOPICS.items() if kind[0] is not StudyMarker}
        yield from self.start_recording(topics, self._about)
        self.conductor = conductor
        self.create_timer(REMINDER_S, self._remind_estimator, clock=self.steady_clock)
        return True

    def _choose_participant(self) -> Steps[None]:
        self.report("Waiting for the participant's face")
        yield from self.until(lambda: self.stopping or (self.poses and self.poses.poses))
        assert self.poses
        if self._face:
            request = SetInstructor.Request(name=self.poses.instructor_name, face=self._face)
            reply = yield from self.call(SetInstructor, f"{ESTIMATOR}/set_instructor", request)
            if not reply.success:
                raise MirrorheadError(reply.message)
        elif len(self.poses.poses) > 1 and self.study.lock_instructor:
            places = {face.face: face.pose.pose.position for face in self.poses.poses}
            faces = ", ".join(f"{n} at x={at.x:.1f} y={at.y:.1f} m" for n, at in places.items())
            raise MirrorheadError(f"several faces are in view ({faces}): name one with --face")

    def _conduct(self) -> Steps[None]:
        conductor, said = self.conductor, ""
        assert conductor
        while True:
            if self.stopping and not conductor.finished:
                conductor.operate(self.now_s(), "stop")
            self._count_silence()
            if trouble := self._trouble():
                conductor.pause(trouble)
            for marker in conductor.step(self.now_s()):
                self._carry_out(marker)
            if conductor.description != said:
                self.report(said := conductor.description)
            self.keep_recording()
            if conductor.finished:
                break
            yield
        self.stop_recording()

    def _remind_estimator(self) -> None:
        """One that was restarted would learn again, and pick the nearest face."""
        if self.conductor and not self.conductor.finished and ESTIMATOR in self._settings_before:
            self.remind(
                ESTIMATOR,
                {"learn": self.study.learn, "lock_instructor": self.study.lock_instructor},
            )

    def _count_silence(self) -> None:
        """A stall of this process is not a silence of the others."""
        now_s = self.now_s()
        elapsed_s, self._stepped_s = min(max(now_s - self._stepped_s, 0.0), STALL_S), now_s
        self._without_images_s += elapsed_s
        self._without_planner_s += elapsed_s
        self._stuck_s = (
            self._stuck_s + elapsed_s if self._attention.state == Attention.IDLE else 0.0
        )

    def _trouble(self) -> str:
        if self._without_images_s > SILENCE_S:
            return "no images arrive"
        if self._without_planner_s > SILENCE_S:
            return "the planner is silent"
        if self._attention.mode != DIRECTED:
            return f"the planner has left the study: run `mirrorhead mode {DIRECTED}`"
        if self._stuck_s > STUCK_S:
            return "the head is stopped, unplugged or in use by another command"
        return ""

    def _carry_out(self, marker: markers.Marker) -> None:
        message = marker_message(marker)
        if marker.event in (markers.LOOK, markers.OVERRIDE):
            request = DirectLook.Request(
                target=marker.target, point=message.point, dwell_s=marker.dwell_s
            )
            self._looks.call_async(request).add_done_callback(self._on_look_answered)
        if marker.event == markers.PAUSE:
            self.report(f"Paused: {marker.detail}")
        self.write(recorded.MARKERS, message)
        self._markers.publish(message)

    def _on_look_answered(self, reply: Future) -> None:
        if self.conductor and not reply.result().success:
            self.conductor.refused(reply.result().message)

    def _change(self, node: str, values: dict[str, Any]) -> Steps[None]:
        before = yield from self.parameters_of(node)
        yield from self.set_parameters_of(node, values)
        self._settings_before.setdefault(node, {}).update({name: before[name] for name in values})
        if node == PLANNER:
            yield from self.until(lambda: self._attention.mode == DIRECTED, ANSWER_TIMEOUT_S)

    def _hand_back(self) -> Steps[None]:
        while self._settings_before:
            yield from self.set_parameters_of(*self._settings_before.popitem())

    def _on_scene(self, message: SceneMessage) -> None:
        self._scene = scene_from_message(message)
        if self.conductor:
            self.conductor.scene = self._scene

    def _on_attention(self, message: Attention) -> None:
        is_new = message.header.stamp != self._attention.header.stamp
        self._attention, self._without_planner_s = message, 0.0
        if self.conductor and is_new and message.proposed not in ("", ROBOT):
            point = message.proposed_point
            self.conductor.see(
                self._taken_s(message), message.proposed, (point.x, point.y, point.z)
            )
            self.advance()

    def _on_intent(self, message: Intent) -> None:
        """Mutual gaze moves nothing, so it needs less certainty than a look to follow."""
        probabilities = dict(zip(message.names, message.probabilities, strict=False))
        if self.conductor and probabilities.get(ROBOT, 0.0) > 0.5:
            self.conductor.see(self._taken_s(message), ROBOT, markers.NOWHERE)

    def _taken_s(self, message: Attention | Intent) -> float:
        """When the image was taken, or now if the camera keeps another clock."""
        now_s, image_s = self.now_s(), seconds_from_stamp(message.header.stamp)
        return image_s if 0 <= now_s - image_s < recorded.SAME_CLOCK_S else now_s

    def _operate(
        self, request: OperateStudy.Request, response: OperateStudy.Response
    ) -> OperateStudy.Response:
        try:
            if not self.conductor:
                raise MirrorheadError(
                    "the study has not begun; it waits for the participant's face"
                )
            if request.command == "resume" and self._trouble():
                raise MirrorheadError(self._trouble())
            self.conductor.operate(self.now_s(), request.command, request.argument)
            response.success, response.message = True, self.conductor.description
        except MirrorheadError as error:
            response.message = str(error)
        return response
