"""Real photos, moved about on a plain wall."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.perception.mesh_pipeline import MeshPipeline
from mirrorhead.perception.recordings import PoseReader
from mirrorhead.perception.sources import Video
from mirrorhead.perception.stereo import stereo_range
from mirrorhead.perception.tracker import FaceTracker, faces_in_photo

CAMERA = CameraModel.from_fov(640, 480, math.radians(70))


@pytest.fixture(scope="module")
def pipeline():
    return MeshPipeline()


@pytest.fixture(scope="module")
def people(data):
    """Two people who face the camera. The first wears glasses."""
    photos = [cv2.imread(str(data / f"pointing04/images/s{n}_1_46.jpg")) for n in ("01", "06")]
    return [photo[10:, 95:290] for photo in photos]


def scene(*placed):
    """Each is (photo, x, y, scale, roll in degrees); later ones are in front."""
    wall = np.full((480, 640, 3), 185, np.uint8)
    for photo, x, y, scale, roll in placed:
        middle = np.array(photo.shape[1::-1]) / 2
        warp = cv2.getRotationMatrix2D(middle, roll, scale)
        warp[:, 2] += (x, y) - middle
        smooth = cv2.GaussianBlur(photo, (0, 0), 0.4 / scale)
        cv2.warpAffine(smooth, warp, (640, 480), wall, borderMode=cv2.BORDER_TRANSPARENT)
    return wall


def tracked(images):
    tracker = FaceTracker(MeshPipeline())
    return [tracker.update(image, CAMERA, frame / 30) for frame, image in enumerate(images)]


@pytest.mark.parametrize(
    "name", ["head-pose-female-and-male.gif", "head-pose-female.gif", "signing-yes.mkv"]
)
def test_one_id_a_person_in_real_clips(data, pipeline, name):
    with Video(str(data / "video" / name)) as video:
        ids = {
            tuple(face.face for face in posed.faces)
            for posed in PoseReader(pipeline).video(iter(video))
        }
    assert ids == ({(1, 2)} if "and" in name else {(1,)})


def test_range_follows_size_from_near_to_far(people, pipeline):
    scales = (1.7, 0.7, 0.22)
    ranges = [
        faces_in_photo(pipeline, scene((people[1], 320, 240, s, 0)), CAMERA)[0].position[0]
        for s in scales
    ]
    assert ranges[0] < 0.45
    assert ranges[-1] > 2.4
    assert np.multiply(ranges, scales) == pytest.approx(ranges[1] * scales[1], rel=0.12)


@pytest.mark.parametrize("roll", [-70, 35])
def test_a_rolled_head(people, pipeline, roll):
    upright, rolled = (
        faces_in_photo(pipeline, scene((people[0], 320, 240, 0.8, r)), CAMERA)[0] for r in (0, roll)
    )
    assert math.degrees(rolled.angles[2] - upright.angles[2]) == pytest.approx(roll, abs=5)


@pytest.mark.parametrize("kind", ["dim", "grey"])
def test_poor_light_changes_little(people, pipeline, kind):
    image = scene((people[0], 320, 240, 0.8, 0))
    noise = np.random.default_rng(0).normal(0, 1.5, image.shape)
    poor = {
        "dim": np.clip(image * 0.2 + noise, 0, 255).astype(np.uint8),
        "grey": cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR),
    }[kind]
    (good,), (bad,) = (faces_in_photo(pipeline, picture, CAMERA) for picture in (image, poor))
    assert np.degrees(bad.angles) == pytest.approx(np.degrees(good.angles), abs=5)


def test_a_face_that_the_edge_cuts_is_less_sure(people):
    frames = tracked(scene((people[1], x, 240, 0.7, 0)) for x in range(200, -80, -8))
    faces = [faces[0] for faces in frames if faces]
    assert {face.face for face in faces} == {1}
    assert min(face.box[0] for face in faces) < -5
    assert faces[-1].angle_sd[0] > 1.5 * faces[0].angle_sd[0]
    assert not frames[-1]


def test_lens_distortion_is_undone(people, pipeline):
    lens = replace(CAMERA, distortion=(-0.3, 0.1, 0, 0, 0))
    image = scene((people[1], 540, 110, 0.7, 0))
    grid = np.stack(np.meshgrid(np.arange(640), np.arange(480)), -1)
    bent = cv2.remap(
        image, CAMERA.project(lens.rays(grid)).astype(np.float32), None, cv2.INTER_LINEAR
    )
    (straight,), (undone,) = (
        faces_in_photo(pipeline, image, CAMERA),
        faces_in_photo(pipeline, bent, lens),
    )
    assert undone.position == pytest.approx(straight.position, abs=0.03)
    assert np.degrees(undone.angles) == pytest.approx(np.degrees(straight.angles), abs=3)


def test_ids_survive_a_crossing(people):
    xs = np.linspace(140, 500, 50)
    frames = tracked(
        scene((people[0], x, 235, 0.6, 0), (people[1], 640 - x, 245, 0.7, 0)) for x in xs
    )
    before, after = (
        [f.face for f in sorted(faces, key=lambda f: f.box[0])] for faces in (frames[0], frames[-1])
    )
    assert after == before[::-1]
    assert {face.face for faces in frames for face in faces} == {1, 2}


def test_an_id_survives_a_second_of_occlusion(people):
    there = scene((people[0], 300, 240, 0.7, 0))
    frames = tracked([there] * 10 + [scene()] * 30 + [scene((people[0], 330, 240, 0.7, 0))] * 4)
    assert [[face.face for face in frames[i]] for i in (9, 10, 39, -1)] == [[1], [], [], [1]]


def test_a_face_that_crosses_the_image_quickly_is_kept(people):
    xs = 320 + 220 * np.sin(np.arange(45) / 6.5 - np.pi / 2)
    frames = tracked(scene((people[1], x, 240, 0.55, 0)) for x in xs)
    assert all([face.face for face in faces] == [1] for faces in frames)
    assert np.ptp([faces[0].box[::2].mean() for faces in frames] - xs) < 12


def test_a_profile_is_turned_and_unsure(data, pipeline):
    narrow = CameraModel.from_fov(384, 288, math.radians(25))
    for subject in ("02", "04", "09"):
        image = cv2.imread(str(data / f"pointing04/images/s{subject}_1_40.jpg"))
        (face,) = faces_in_photo(pipeline, image, narrow)
        assert math.degrees(face.angles[0]) > 45
        assert math.degrees(face.angle_sd[0]) > 6


def test_pictures_without_a_face(data, pipeline):
    with Video(str(data / "video/signing-hungry.mkv")) as video:
        room = next(iter(video)).pixels
    noise = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    for image in (noise, scene(), room[:, 420:], room[:, :200], room[260:], room[:3, :2]):
        camera = CameraModel.from_fov(*image.shape[1::-1], 1.0)
        assert not faces_in_photo(pipeline, np.ascontiguousarray(image), camera)


@pytest.mark.parametrize("true_m", [0.8, 1.2])
def test_stereo_finds_the_range_whatever_the_faces_size(people, pipeline, true_m):
    left, right = (
        scene((people[1], 340 - CAMERA.fx * b / true_m, 240, 0.65, 0)) for b in (0, 0.12)
    )
    (face,) = faces_in_photo(pipeline, left, CAMERA)
    beside = Pose(np.array([0, -0.12, 0]), np.eye(3))
    assert stereo_range(face.position, (left, CAMERA), (right, CAMERA), beside) == pytest.approx(
        true_m, rel=0.02
    )
    assert stereo_range(face.position, (left, CAMERA), (scene(), CAMERA), beside) is None
