"""The head driver's services and actions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from mirrorhead_msgs.action import HeadRoutine, LookAt
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger

from mirrorhead.errors import MirrorheadError
from mirrorhead.heads.controller import HeadController
from mirrorhead.heads.safety import CommandRefused
from mirrorhead.heads.tasks import Task
from mirrorhead_nodes.node import MirrorheadNode

POLL_PERIOD_S = 0.05
NEAREST_M, FARTHEST_M = 0.1, 1e6


class HeadRequests:
    def __init__(self, node: MirrorheadNode, controller: HeadController) -> None:
        self._node = node
        self._controller = controller
        self._running: dict[Task, tuple[Any, Future]] = {}
        for request in (controller.stop, controller.resume):
            node.create_service(Trigger, f"head/{request.__name__}", partial(_serve, request))
        self._actions = [
            self._offer(LookAt, "head/look_at", self._look_at),
            self._offer(HeadRoutine, "head/home", lambda _: controller.home()),
            self._offer(HeadRoutine, "head/park", lambda _: controller.park()),
        ]
        self._timer = node.create_timer(POLL_PERIOD_S, self._poll, clock=node.steady_clock)

    def destroy(self) -> None:
        for action in self._actions:
            action.destroy()

    def _offer(self, action: Any, name: str, begin: Callable[[Any], Task]) -> ActionServer:
        async def execute(goal: Any) -> Any:
            try:
                task = begin(goal.request)
                await self._end_of(task, goal)
            except CommandRefused as refusal:
                task = Task(failure=str(refusal))
            if goal.is_cancel_requested:
                goal.canceled()
            elif task.failure:
                goal.abort()
            else:
                goal.succeed()
            result = action.Result(message=task.failure)
            if action is LookAt:
                result.error_rad = task.error_rad
            return result

        return ActionServer(
            self._node,
            action,
            name,
            execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def _look_at(self, request: LookAt.Goal) -> Task:
        target, head = request.target, self._controller.head
        if target.header.frame_id not in ("", "base_link"):
            raise CommandRefused(f"the point must be in base_link, not {target.header.frame_id}")
        point = np.array([target.point.x, target.point.y, target.point.z])
        if not NEAREST_M <= np.abs(point - [0, 0, head.tilt_axis_height_m]).max() <= FARTHEST_M:
            raise CommandRefused(
                f"the point must be finite, and over {NEAREST_M:g} m from the head"
            )
        return self._controller.move_to(head.kinematics.aim_at(point).tolist(), request.hold_s)

    def _end_of(self, task: Task, goal: Any) -> Future:
        ended = Future(executor=self._node.executor)
        self._running[task] = goal, ended
        self._timer.reset()
        return ended

    def _poll(self) -> None:
        for task, (goal, ended) in list(self._running.items()):
            if goal.is_cancel_requested:
                self._controller.cancel(task)
            if task.done:
                del self._running[task]
                ended.set_result(None)
            elif isinstance(goal.request, LookAt.Goal) and not np.isnan(task.error_rad):
                goal.publish_feedback(LookAt.Feedback(error_rad=task.error_rad))
        if not self._running:
            self._timer.cancel()


def _serve(request: Callable[[], None], _: object, response: Trigger.Response) -> Trigger.Response:
    try:
        request()
        response.success = True
    except MirrorheadError as error:
        response.message = str(error)
    return response
