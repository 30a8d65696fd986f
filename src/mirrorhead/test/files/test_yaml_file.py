import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.errors import FileError
from mirrorhead.files.yaml_file import Section, load_yaml


class Thing(Section):
    max_speed: float = 1.0


class Things(Section):
    things: dict[str, Thing]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("yaml") / "things.yaml"

    def load_text(text):
        path.write_text(text, encoding="utf-8")
        return load_yaml(path, Things)

    return load_text


@pytest.mark.parametrize(
    "text",
    [
        "things: {no: {max_speed: 10}}",
        "\ufeff# title\r\n\r\nThings:\r\n  no:\r\n    Max Speed: 010\r\n",
        "things: {no: {<<: {max-speed: 1e1}}}",
    ],
)
def test_spellings_give_the_same_result(load, text):
    assert load(text) == Things(things={"no": Thing(max_speed=10)})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("- 1", "should hold `key: value` pairs"),
        ("things:\n  a: {}\n  a: {}", "line 3: 'a' is given twice"),
        ("things:\n  a:\n    max_sped: 1", "line 3: things.a.max_sped: .*did you mean 'max_speed'"),
        ("things:\n  a:\n    max_speed: 1,5", "line 3: things.a.max_speed: .*got '1,5'"),
        ("things:\n  a: {max_speed: nan}", "line 2: .*finite"),
        ("things:\n\ta: {}", "line 2: not valid YAML"),
        ("things: &loop {a: *loop}", "20 levels"),
    ],
)
def test_errors_name_the_line_and_cause(load, text, message):
    with pytest.raises(FileError, match=message):
        load(text)


@given(st.lists(st.sampled_from([*"{}[]:,-&*?\n \"'#\0é", "things", "a", "max_speed", "<<", "1"])))
def test_any_text_loads_or_is_refused(load, tokens):
    try:
        assert isinstance(load("".join(tokens)), Things)
    except FileError as error:
        assert "things.yaml" in str(error)
