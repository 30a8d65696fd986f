import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.errors import FileError
from mirrorhead.files.yaml_edit import with_values

VALUES = {"position": [1.5, 2.5], "file": "a: b.yaml"}
ADDED = "file: 'a: b.yaml'"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("left: {position: [0,  0]}  # é", f"left: {{position: [1.5,  2.5], {ADDED}}}  # é\n"),
        (
            "Left:\n    Position:\n    - 0  # x\n    - 0  # y\n\n# other\nright: 1\n",
            f"Left:\n    Position:\n    - 1.5  # x\n    - 2.5  # y\n    {ADDED}\n"
            "\n# other\nright: 1\n",
        ),
        ("left:\n  position:\n  file: old\n", f"left:\n  position: [1.5, 2.5]\n  {ADDED}\n"),
        ("left:\nright: 1\n", f"left: {{position: [1.5, 2.5], {ADDED}}}\nright: 1\n"),
        ("left: {}\n", f"left: {{position: [1.5, 2.5], {ADDED}}}\n"),
        ("# mine\n", f"# mine\nleft:\n  position: [1.5, 2.5]\n  {ADDED}\n"),
    ],
)
def test_only_the_values_change(tmp_path, before, after):
    path = tmp_path / "head.yaml"
    path.write_text(before)
    assert with_values(path, ("left",), VALUES) == after


def test_a_value_that_an_alias_shares_is_left_to_the_user(tmp_path):
    path = tmp_path / "head.yaml"
    path.write_text("left: &camera {position: [0, 0]}\nright: *camera\n")
    with pytest.raises(FileError, match=r"under left, set \{position: \[1.5, 2.5\].* by hand"):
        with_values(path, ("left",), VALUES)


names = st.text("abc", min_size=1, max_size=2)
leaves = st.integers() | st.lists(st.integers(), max_size=3)
sections = st.dictionaries(names, leaves, max_size=4)


@given(st.dictionaries(names, sections), names, sections, st.sampled_from([None, True, False]))
def test_any_layout_reads_back_as_meant(tmp_path_factory, content, section, values, flow):
    path = tmp_path_factory.mktemp("edit") / "file.yaml"
    content.setdefault(section, {})
    path.write_text(yaml.safe_dump(content, default_flow_style=flow))
    content[section] |= values
    assert yaml.safe_load(with_values(path, (section,), values)) == content
