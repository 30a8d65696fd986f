import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.errors import FileError
from mirrorhead.imitation.maze.moving_ai import load_map

MAP = "type octile\nheight 3\nwidth 6\nmap\n..G.@.\n.SW.T.\n....O@\n"
FREE = [[1, 1, 1, 1, 0, 0], [1, 1, 0, 1, 0, 0], [1, 1, 1, 1, 0, 0]]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("maps") / "room.map"

    def write_and_load(text):
        path.write_bytes(text.encode())
        return load_map(path)

    return write_and_load


@pytest.mark.parametrize(
    "text",
    [
        MAP,
        MAP.lower().rstrip(),
        "\ufeff" + MAP.upper().replace("\n", "\r\n"),
        MAP.replace("\n", "\r"),
        "My room\n\n" + MAP.replace("\n", " \t\n\n  "),
        MAP.replace("height 3\nwidth 6", "width:\t6\nheight = 3"),
    ],
)
def test_a_map_as_people_save_it_gives_its_largest_area(load, text):
    assert load(text).free.tolist() == FREE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no line says `map`"),
        (MAP.replace("height 3\n", ""), "`height 32`"),
        (MAP.replace("3", "three"), "line 2: the height should be a whole number"),
        (MAP.replace("3", "99999999"), "3 rows, but the height is 99999999"),
        (MAP.replace(".SW", "SW"), "line 6: the row has 5 cells"),
        (MAP.replace("W", "x"), "line 6: column 3 holds 'x'"),
        (MAP.replace(".", "@"), "has 1 free cells"),
    ],
)
def test_a_wrong_map_names_the_place_and_cause(load, text, message):
    with pytest.raises(FileError, match=message):
        load(text)


@given(st.integers(0, len(MAP)), st.text(max_size=3))
def test_a_damaged_map_loads_or_is_refused(load, place, junk):
    with contextlib.suppress(FileError):
        assert load(MAP[:place] + junk + MAP[place + 1 :]).free.shape == (3, 6)
