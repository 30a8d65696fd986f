import math

import cv2
import numpy as np
import pytest

from mirrorhead.attention.saliency import ImageSaliency
from mirrorhead.attention.scene import Scene
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.kinematics import Pose


def test_a_target_that_stands_out_counts_more_and_an_unseen_one_is_average():
    camera = CameraModel.from_fov(640, 480, math.radians(70))
    scene = Scene().add("red", (1, 0.3, 0)).add("grey", (1, -0.3, 0)).add("behind", (-1, 0, 0), 3)
    scene = scene.add("corner", (1, 0.699, 0.524))
    image = np.full((480, 640, 3), 120, np.uint8)
    for name, bgr in [("red", (0, 0, 255)), ("grey", (130, 130, 130))]:
        centre = camera.project(np.array(scene.targets[name].position)).astype(int)
        cv2.circle(image, centre.tolist(), 18, bgr, -1)
    saliency = ImageSaliency()
    saliency.measure(scene, image, camera, Pose(np.zeros(3), np.eye(3)))
    assert saliency.of(scene) == pytest.approx({"red": 2, "grey": 0.5, "behind": 3, "corner": 0.5})
    assert saliency.of(scene.move("red", (1, 0, 0)))["red"] == 1
