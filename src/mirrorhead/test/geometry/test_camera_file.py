import pytest
import yaml

from mirrorhead.errors import FileError
from mirrorhead.geometry.camera_file import CameraFile

# As the ROS calibrator lays it out.
OST = """\
image_width: 640
image_height: 480
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [ 500.5,    0.     ,  315.25,
            0.     ,  501.5,  247.5,
            0.     ,    0.     ,    1.     ]
camera_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [0.13, -0.31, 2e-3, 0.003, 0.000000]
"""


def load(tmp_path, text):
    (tmp_path / "ost.yaml").write_text(text)
    return CameraFile.load(tmp_path / "ost.yaml")


def test_a_lens_survives_the_trip_in_the_standard_form(tmp_path):
    lens = load(tmp_path, OST).lens
    assert (lens.fx, lens.cy, lens.distortion[2]) == (500.5, 247.5, 0.002)
    CameraFile.of(lens, "left").save(tmp_path / "left.yaml")
    assert CameraFile.load(tmp_path / "left.yaml").lens == lens
    written = yaml.safe_load((tmp_path / "left.yaml").read_text())
    assert written["distortion_model"] == "plumb_bob"
    assert written["projection_matrix"]["data"][:4] == [500.5, 0, 315.25, 0]
    assert written["rectification_matrix"]["rows"] == 3


@pytest.mark.parametrize("key", ["distortion_model", "camera_model"])
def test_a_fisheye_is_read_as_one(tmp_path, key):
    text = OST.replace("camera_model: plumb_bob", f"{key}: equidistant")
    assert load(tmp_path, text.replace("cols: 5", "cols: 4").replace(", 0.000000", "")).lens.fisheye


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("500.5", "0", "line 4: camera_matrix: should be"),
        ("500.5", ".nan", "line 7"),
        ("cols: 5", "cols: 6", "1 x 6 does not fit 5 numbers"),
        ("image_width: 640", "", "image_width: is missing"),
        ("camera_model: plumb_bob", "distortion_model: omni", "plumb_bob"),
        ("camera_model: plumb_bob", "distortion_model: equidistant", "should hold 4 numbers"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, old, new, cause):
    with pytest.raises(FileError, match=cause):
        load(tmp_path, OST.replace(old, new))
