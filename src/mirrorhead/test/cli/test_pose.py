import csv
import io
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image

from mirrorhead.cli.main import main
from mirrorhead.perception.sources import Video

FIXED = "source,frame,time_s,face,x_m,y_m,z_m,yaw_deg,pitch_deg,roll_deg,gaze_yaw_deg,"
LEFT_AND_DOWN, RIGHT_AND_UP = "s01_1_17.jpg", "s01_1_75.jpg"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def rows(result):
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.fixture
def images(data):
    return data / "pointing04/images"


def test_signs_match_the_labels(images):
    result = run("pose", images / LEFT_AND_DOWN, images / RIGHT_AND_UP)
    assert result.stdout.startswith(FIXED)
    for row, sign in zip(rows(result), (1, -1), strict=True):
        for column in ("yaw_deg", "pitch_deg", "gaze_yaw_deg", "gaze_pitch_deg"):
            assert sign * float(row[column]) > 5


def test_exif_rotation_is_applied(images, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    with Image.open(images / LEFT_AND_DOWN) as photo:
        photo.rotate(90, expand=True).save(tmp_path / "PHONE.JPG", exif=exif, quality=95)
    plain, turned = rows(run("pose", images / LEFT_AND_DOWN, tmp_path))
    for column in ("yaw_deg", "pitch_deg", "roll_deg"):
        assert float(turned[column]) == pytest.approx(float(plain[column]), abs=2)


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_photos_read_like_plain_ones(images, tmp_path, bits):
    with Image.open(images / LEFT_AND_DOWN) as photo:
        grey = photo.convert("L")
    grey.save(tmp_path / "a.png")
    Image.fromarray(np.asarray(grey).astype(np.uint16) << (bits - 8)).save(tmp_path / "b.png")
    result = run("pose", tmp_path)
    plain, deep = rows(result)
    assert deep["yaw_deg"] == plain["yaw_deg"]
    assert "Assumed a field of view of 25 degrees" in result.stderr


def test_a_video_gets_an_annotated_copy(data, tmp_path):
    table = rows(run("pose", data / "video/head-pose-female.gif", "--annotate", tmp_path / "a.mp4"))
    assert len(table) == len(list(Video(str(tmp_path / "a.mp4")))) == 23
    assert float(table[-1]["time_s"]) == pytest.approx(1.83)


def test_a_bad_file_is_named_and_the_others_are_kept(images, tmp_path):
    (tmp_path / "a.jpg").write_text("no photo")
    (tmp_path / "b.mp4").write_text("no video")
    shutil.copy(images / LEFT_AND_DOWN, tmp_path / "c.jpg")
    result = run("pose", tmp_path, "--csv", tmp_path / "out.csv")
    assert result.exit_code == 1
    assert "a.jpg: is not an image" in result.output
    assert "b.mp4: " in result.output
    assert "c.jpg" in (tmp_path / "out.csv").read_text()


def test_an_input_is_never_overwritten(images, tmp_path):
    photo = shutil.copy(images / LEFT_AND_DOWN, tmp_path)
    assert "would be overwritten" in run("pose", photo, "--annotate", photo).output
    assert "does not exist" in run("pose", tmp_path / "missing.png").output


def test_the_papers_method_trains_and_runs_without_a_download(data, images, tmp_path, monkeypatch):
    monkeypatch.setenv("MIRRORHEAD_MODELS", str(tmp_path / "models"))
    header, *lines = (data / "pointing04/labels.csv").read_text().splitlines()
    labels, model = tmp_path / "labels.csv", tmp_path / "model.json"
    labels.write_text("\n".join(["My photos", header.upper(), *lines[186::7]]).replace(",", ";"))
    assert "there is no" in run("appearance", "train", labels, "-o", model).output
    options = "--photos", images, "--head-share", 0.85, 0.55
    assert run("appearance", "train", labels, "-o", model, *options).exit_code == 0
    photos = images / "s01_1_42.jpg", images / "s01_1_50.jpg"
    left, right = rows(run("pose", *photos, "--method", "paper", "--appearance-model", model))
    assert float(left["yaw_deg"]) > 20 > -20 > float(right["yaw_deg"])
    assert not (tmp_path / "models").exists()
