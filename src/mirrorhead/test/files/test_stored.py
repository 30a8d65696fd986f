import pytest

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.files.atomic import replacing
from mirrorhead.files.stored import Stored, instructor_folder


class Count(Stored):
    KIND = "count"

    value: int


def test_round_trip(tmp_path):
    Count(value=3).save(tmp_path / "new" / "count.json")
    assert Count.load(tmp_path / "new" / "count.json") == Count(value=3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": "mirrorhead.count", "ver', "is damaged"),
        ("[]", "not a Mirrorhead count file"),
        ('{"format": "mirrorhead.count", "version": 2}', "format version 2"),
        ('{"format": "mirrorhead.count", "version": 1, "value": "x"}', "is damaged: value"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    (tmp_path / "count.json").write_text(text)
    with pytest.raises(FileError, match=message):
        Count.load(tmp_path / "count.json")


def test_a_failed_save_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "count.json"
    Count(value=1).save(path)
    with pytest.raises(FileError, match="No space"), replacing(path) as scratch:
        scratch.write_text("{")
        raise OSError(28, "No space left on device")
    assert Count.load(path).value == 1
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["", "..", "../other", "a/b", "a\n", "x" * 65])
def test_a_name_cannot_leave_its_folder(name):
    with pytest.raises(MirrorheadError, match="cannot be a name"):
        instructor_folder(name)


def test_an_accent_names_one_folder_however_it_is_encoded():
    assert instructor_folder("Zoe\u0308") == instructor_folder("Zo\u00eb")
