"""The goal recogniser's services, and its action, which trains in a worker thread."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mirrorhead_msgs.action import TeachGoal
from mirrorhead_msgs.msg import KnownGoal
from mirrorhead_msgs.srv import ForgetGoal, GenerateGoal, ListGoals
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from mirrorhead.errors import MirrorheadError
from mirrorhead.goals.lesson import Lesson
from mirrorhead.goals.performing import STEP_S, Performance, fit_to_head, from_start
from mirrorhead.goals.watcher import GoalWatcher
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.messages.goals import known_goal_message, trajectory_message
from mirrorhead_nodes.node import MirrorheadNode

News = TeachGoal.Feedback


class GoalRequests:
    def __init__(
        self, node: MirrorheadNode, watcher: GoalWatcher, head: HeadDescription | None
    ) -> None:
        self._node, self._watcher, self._head = node, watcher, head
        self._worker = ThreadPoolExecutor(1, "goal_training")
        self._next_review: Future | None = None
        node.create_service(ListGoals, "goal/list", self._list)
        node.create_service(ForgetGoal, "goal/forget", _answering(self._forget))
        node.create_service(GenerateGoal, "goal/generate", _answering(self._generate))
        self._server = ActionServer(
            node,
            TeachGoal,
            "goal/teach",
            self._teach,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def destroy(self) -> None:
        self._server.destroy()
        self._worker.shutdown()

    def review(self) -> None:
        """Let a running lesson take its next step."""
        if waiting := self._next_review:
            self._next_review = None
            waiting.set_result(None)

    def _list(self, _: ListGoals.Request, response: ListGoals.Response) -> ListGoals.Response:
        response.goals = [self._described(name) for name in self._watcher.repertoire.goals]
        return response

    def _forget(self, request: ForgetGoal.Request, _: ForgetGoal.Response) -> None:
        self._watcher.forget(request.name)

    def _generate(self, request: GenerateGoal.Request, response: GenerateGoal.Response) -> None:
        repertoire = self._watcher.repertoire
        if request.for_head:
            performance = self._performance(request.name)
            track, response.message = performance.track, "; ".join(performance.warnings)
        elif self._watcher.gestures:
            track = from_start(repertoire.generate(request.name, step_s=STEP_S))
        else:
            track = repertoire.generate(request.name)
        response.states = trajectory_message(track, repertoire.features)

    async def _teach(self, goal: Any) -> TeachGoal.Result:
        watcher, request = self._watcher, goal.request
        try:
            with watcher.teaching(request.name, request.demonstrations) as lesson:
                await self._watch(goal, lesson)
                goal.publish_feedback(News(state=News.TRAINING, demonstrations_seen=lesson.wanted))
                training = self._worker.submit(watcher.learned, lesson)
                while not training.done():
                    await self._pause(goal)
                repertoire, warnings = training.result()
                watcher.keep(repertoire)
        except MirrorheadError as error:
            (goal.canceled if goal.is_cancel_requested else goal.abort)()
            return TeachGoal.Result(message=str(error))
        goal.succeed()
        known = self._described(lesson.goal)
        known.warnings = [*known.warnings, *warnings]
        return TeachGoal.Result(success=True, goal=known)

    async def _watch(self, goal: Any, lesson: Lesson) -> None:
        timeout_s, told, since_s = goal.request.timeout_s, None, None
        while not lesson.complete:
            seen = len(lesson.demonstrations)
            state = News.RECORDING if lesson.moving else News.WAITING
            if since_s is None or (told and told.demonstrations_seen != seen):
                since_s = time.monotonic()
            if (news := News(state=state, demonstrations_seen=seen)) != told:
                goal.publish_feedback(told := news)
            if time.monotonic() - since_s > timeout_s > 0:
                raise MirrorheadError(
                    f"saw {seen} of {lesson.wanted} demonstrations, and none for {timeout_s:g} s: "
                    f"{lesson.advice}"
                )
            await self._pause(goal)
            lesson.review()

    async def _pause(self, goal: Any) -> None:
        self._next_review = Future(executor=self._node.executor)
        await self._next_review
        if goal.is_cancel_requested:
            raise MirrorheadError("cancelled")

    def _performance(self, name: str) -> Performance:
        if not (head := self._head):
            raise MirrorheadError("only head gestures can be performed, and they need `head` set")
        camera = head.cameras.left
        hfov_deg = camera.hfov_deg if camera.mount == "head" else None
        return fit_to_head(self._watcher.repertoire.generate(name), head.pan, head.tilt, hfov_deg)

    def _described(self, name: str) -> KnownGoal:
        warnings = self._performance(name).warnings if self._head else ()
        return known_goal_message(self._watcher.repertoire, name, warnings)


def _answering(serve: Callable[[Any, Any], None]) -> Callable[[Any, Any], Any]:
    def answer(request: Any, response: Any) -> Any:
        try:
            serve(request, response)
            response.success = True
        except MirrorheadError as error:
            response.message = str(error)
        return response

    return answer
