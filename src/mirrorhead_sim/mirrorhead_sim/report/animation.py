"""The frames of the report's animation, with what the robot believed drawn in."""

import base64
import bisect
import math
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.facing import direction_from_facing
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.messages.head_poses import estimates_from_message
from mirrorhead_nodes.messages.stamps import seconds_from_stamp
from mirrorhead_sim import world
from mirrorhead_sim.stage import Stage

T = TypeVar("T")

FACE_BGR, RAY_BGR, CHOSEN_BGR, AXIS_BGR = (90, 220, 90), (0, 140, 255), (200, 40, 200), (200, 90, 0)
RAY_LENGTH_M = 0.6
NEAR_M = 0.06


class _Timeline(Generic[T]):
    def __init__(self, items: Mapping[float, T]) -> None:
        self._times, self._items = list(items), list(items.values())

    def index(self, time_s: float, max_age_s: float = math.inf) -> int | None:
        index = bisect.bisect_right(self._times, time_s + 1e-4) - 1
        return index if index >= 0 and time_s - self._times[index] <= max_age_s else None

    def at(self, time_s: float, max_age_s: float = math.inf) -> T | None:
        index = self.index(time_s, max_age_s)
        return None if index is None else self._items[index]


def _by_stamp(messages: Sequence[Any]) -> _Timeline[Any]:
    return _Timeline({seconds_from_stamp(message.header.stamp): message for message in messages})


class Animation:
    def __init__(self, stage: Stage, head: HeadDescription) -> None:
        self._stage = stage
        self._lens = CameraModel.from_fov(
            *world.IMAGE_SIZE, math.radians(head.cameras.left.hfov_deg)
        )
        self._poses, self._attention = _by_stamp(stage.head_poses), _by_stamp(stage.attention)
        self._boxes = _Timeline(stage.film.face_boxes)

    def pictures(self) -> dict[str, Any]:
        """Data for the page's player. A frame gives the index of its overview and surface."""
        film = self._stage.film.frames
        overviews, surfaces = _Timeline(film["overview"]), _Timeline(film["surface"])
        return {
            "frames": [
                {
                    "time": time_s,
                    "view": _data_url(self._robot_view(time_s, _decode(jpeg))),
                    "overview": overviews.index(time_s) or 0,
                    "surface": surfaces.index(time_s, max_age_s=0.25),
                    "caption": self._caption(time_s),
                }
                for time_s, jpeg in film["left"].items()
            ],
            "overviews": [
                _data_url(self._overview(t, _decode(j))) for t, j in film["overview"].items()
            ],
            "surfaces": [
                _data_url(cv2.applyColorMap(_decode(jpeg), cv2.COLORMAP_MAGMA))
                for jpeg in film["surface"].values()
            ],
        }

    def _caption(self, time_s: float) -> str:
        attention = self._attention.at(time_s)
        if not attention:
            return ""
        return attention.state.replace("_", " ") + (
            f": {attention.target}" if attention.target else ""
        )

    def _robot_view(self, time_s: float, picture: Pixels) -> Pixels:
        for left, top, right, bottom in np.rint(self._boxes.at(time_s, 0.05) or []).astype(int):
            cv2.rectangle(picture, (left, top), (right, bottom), FACE_BGR, 2)
        self._draw_beliefs(picture, time_s, self._lens, self._stage.camera_at(time_s))
        centre = (picture.shape[1] // 2, picture.shape[0] // 2)
        cv2.drawMarker(picture, centre, AXIS_BGR, cv2.MARKER_CROSS, 14, 1)
        return picture

    def _overview(self, time_s: float, picture: Pixels) -> Pixels:
        mount = world.overview_camera(self._stage.scene)
        lens = CameraModel.from_fov(*world.OVERVIEW_SIZE, math.radians(mount.hfov_deg))
        axis = self._stage.kinematics.gaze_pose(*self._stage.robot_joints.at(time_s))
        _draw_ray(picture, lens, mount.pose, axis.position, axis.rotation[:, 0], AXIS_BGR)
        self._draw_beliefs(picture, time_s, lens, mount.pose)
        return picture

    def _draw_beliefs(
        self, picture: Pixels, time_s: float, lens: CameraModel, camera: Pose
    ) -> None:
        poses, attention = self._poses.at(time_s, 0.05), self._attention.at(time_s)
        for estimate in estimates_from_message(poses) if poses else []:
            gaze = direction_from_facing(estimate.gaze)
            _draw_ray(picture, lens, camera, estimate.position, gaze, RAY_BGR)
        if attention and attention.state in (attention.FOLLOW, attention.DWELL):
            chosen = camera.from_parent(np.array([getattr(attention.point, c) for c in "xyz"]))
            if chosen[0] > NEAR_M:
                radius = round(0.07 * lens.fx / chosen[0])
                centre = tuple(np.rint(lens.project(chosen)).astype(int).tolist())
                cv2.circle(picture, centre, radius, CHOSEN_BGR, 3, cv2.LINE_AA)


def _draw_ray(
    picture: Pixels,
    lens: CameraModel,
    camera: Pose,
    origin: Floats,
    direction: Floats,
    colour: tuple[int, int, int],
) -> None:
    points = camera.from_parent(origin + np.linspace(0, RAY_LENGTH_M, 20)[:, None] * direction)
    if (visible := points[points[:, 0] > NEAR_M]).size:
        start, end = np.rint(lens.project(visible[[0, -1]])).astype(int).tolist()
        cv2.arrowedLine(picture, tuple(start), tuple(end), colour, 2, cv2.LINE_AA, tipLength=0.05)


def _decode(jpeg: bytes) -> Pixels:
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)


def _data_url(bgr: Pixels) -> str:
    jpeg = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, 75))[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
