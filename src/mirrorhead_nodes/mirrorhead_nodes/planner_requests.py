"""The planner's services and actions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from mirrorhead_msgs.action import Babble, Imitate
from mirrorhead_msgs.msg import Scene as SceneMessage
from mirrorhead_msgs.srv import DirectLook, EditScene, SetMode
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.parameter import Parameter
from rclpy.task import Future
from std_msgs.msg import Header

from mirrorhead.attention.activity import Activity
from mirrorhead.attention.planner import Planner
from mirrorhead.attention.scene import Scene
from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.messages.attention import scene_message
from mirrorhead_nodes.node import LATCHED, MirrorheadNode


@dataclass
class _Running:
    goal: Any
    activity: Activity
    news: Callable[[], Any]
    ended: Future
    last_news: Any = None


class PlannerRequests:
    def __init__(self, node: MirrorheadNode, planner: Planner, step: Callable[[], None]) -> None:
        self._node, self._planner, self._step = node, planner, step
        self._running: list[_Running] = []
        self._scenes = node.create_publisher(SceneMessage, "scene", LATCHED)
        self._scenes.publish(self._scene_message())
        node.create_service(SetMode, "planner/set_mode", self._set_mode)
        node.create_service(EditScene, "planner/edit_scene", self._edit_scene)
        node.create_service(DirectLook, "planner/look", self._look)
        self._servers = [
            ActionServer(
                node,
                action_type,
                f"planner/{action_type.__name__.lower()}",
                execute,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                callback_group=ReentrantCallbackGroup(),
            )
            for action_type, execute in ((Babble, self._babble), (Imitate, self._imitate))
        ]

    def destroy(self) -> None:
        for server in self._servers:
            server.destroy()

    def report(self) -> None:
        """Pass on what the activities have done, after each step of the planner."""
        for running in list(self._running):
            if running.goal.is_cancel_requested:
                running.activity.abort("cancelled")
            if running.activity.done:
                self._running.remove(running)
                running.ended.set_result(None)
            elif (news := running.news()) != running.last_news:
                running.goal.publish_feedback(news)
                running.last_news = news

    def _set_mode(self, request: SetMode.Request, response: SetMode.Response) -> SetMode.Response:
        response.success = True
        if request.mode:
            [outcome] = self._node.set_parameters([Parameter("mode", value=request.mode)])
            response.success, response.message = outcome.successful, outcome.reason
        response.mode = self._planner.mode
        return response

    def _edit_scene(
        self, request: EditScene.Request, response: EditScene.Response
    ) -> EditScene.Response:
        try:
            if request.operation:
                self._planner.set_scene(_edited(self._planner.scene, request))
                self._scenes.publish(self._scene_message())
            response.success = True
        except MirrorheadError as error:
            response.message = str(error)
        response.scene = self._scene_message()
        return response

    def _look(
        self, request: DirectLook.Request, response: DirectLook.Response
    ) -> DirectLook.Response:
        point = np.array([request.point.x, request.point.y, request.point.z])
        try:
            self._planner.look(request.target, point, request.dwell_s)
            self._step()
            response.success = True
        except MirrorheadError as error:
            response.message = str(error)
        return response

    async def _babble(self, goal: Any) -> Babble.Result:
        try:
            job = self._planner.babble()
            await self._run(
                goal, job, lambda: Babble.Feedback(moves_done=job.moves_done, moves=job.moves)
            )
        except MirrorheadError as error:
            return _failed(goal, Babble.Result(message=str(error)))
        return Babble.Result(
            success=True,
            message=self._planner.motor.value.describe(),
            error_before=job.error_before_rad,
            error_after=job.error_after_rad,
        )

    async def _imitate(self, goal: Any) -> Imitate.Result:
        try:
            job = self._planner.imitate(goal.request.name, recall=goal.request.recall)
            await self._run(
                goal, job, lambda: Imitate.Feedback(replaying=job.replaying, looks=job.targets)
            )
        except MirrorheadError as error:
            return _failed(goal, Imitate.Result(message=str(error)))
        return Imitate.Result(success=True, looks=job.targets)

    async def _run(self, goal: Any, activity: Activity, news: Callable[[], Any]) -> None:
        ended = Future(executor=self._node.executor)
        self._running.append(_Running(goal, activity, news, ended))
        await ended
        if activity.failure:
            raise MirrorheadError(activity.failure)
        goal.succeed()

    def _scene_message(self) -> SceneMessage:
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id="base_link")
        return scene_message(self._planner.scene, header)


def _failed(goal: Any, result: Any) -> Any:
    if goal.is_cancel_requested:
        goal.canceled()
    else:
        goal.abort()
    return result


def _edited(scene: Scene, request: EditScene.Request) -> Scene:
    target = request.target
    position = target.position.x, target.position.y, target.position.z
    if request.operation == request.ADD:
        return scene.add(target.name, position, target.saliency)
    if request.operation == request.MOVE:
        return scene.move(target.name, position, target.saliency)
    if request.operation == request.REMOVE:
        return scene.remove(target.name)
    raise MirrorheadError(f"{request.operation!r} is not one of add, move, remove")
