import hashlib
import zipfile

import pytest

from mirrorhead.errors import MirrorheadError
from mirrorhead.files.wheel_assets import WheelAssets

MEMBERS = {"toy/model.bin": hashlib.sha256(b"weights").hexdigest()}


@pytest.fixture(autouse=True)
def local_index(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "toy-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("toy/model.bin", b"weights")
        wheel.writestr(
            "toy-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0"
        )
        wheel.writestr("toy-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("MIRRORHEAD_MODELS", str(tmp_path / "models"))


def test_a_file_is_taken_from_its_wheel_and_checked():
    assets = WheelAssets("toy==1.0", MEMBERS)
    path = assets.path("model.bin")
    assert path.read_bytes() == b"weights"
    path.write_bytes(b"other")
    with pytest.raises(MirrorheadError, match="wrong checksum"):
        assets.path("model.bin")


def test_a_failed_download_says_what_to_do():
    with pytest.raises(
        MirrorheadError, match=r"MIRRORHEAD_MODELS to a folder that holds model\.bin"
    ):
        WheelAssets("toy==2.0", MEMBERS).path("model.bin")
