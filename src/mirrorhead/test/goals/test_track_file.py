import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mirrorhead.errors import FileError
from mirrorhead.goals.track_file import read_tracks

CLEAN = "sequence,goal,t,x,y\ns,a,0,1.5,2\ns,a,0.5,1200.25,-3\ns,a,1,0.125,4\n"


def read(tmp_path, text, **options):
    (path := tmp_path / "in.csv").write_bytes(text.encode())
    return read_tracks(path, **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace("1200.25", '"1,200.25"'),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", ",good\n").replace("y,good", "y,remarks"),
        "# " + CLEAN.replace(",", "  "),
        "Reaching over time, day 2\n\n" + CLEAN.replace("\n", ",,\n\n,,,,\n"),
        CLEAN.replace("sequence,goal,t", " Sequence , GOAL ,Time (s)"),
        CLEAN + "sequence,goal,t,x,y\ns,a,1,0.125,4\ns,a,2,,\ns,a,3,NaN,NaN\n",
        ",t,x,y,goal,sequence\n0,1,0.125,4,a,s\n1,0,1.5,2,,s\n2,0.5,1200.25,-3,,s\n",
        CLEAN.replace("a,0,", "a,0:00:00,")
        .replace("a,0.5", "a,0:00:00.5")
        .replace("a,1,", "a,0:01,"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    file = read(tmp_path, text, to_learn=True)
    assert (file.features, file.goals) == (("x", "y"), {"s": "a"})
    assert file.tracks["s"].times_s.tolist() == [0, 0.5, 1]
    assert file.tracks["s"].states.tolist() == [[1.5, 2], [1200.25, -3], [0.125, 4]]


@pytest.mark.parametrize("goal", ["t", "time"])
def test_a_goal_may_have_the_name_of_a_column(tmp_path, goal):
    file = read(tmp_path, CLEAN.replace("s,a,", f"s,{goal},"), to_learn=True)
    assert (file.goals, len(file.tracks["s"])) == ({"s": goal}, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: column 1: the file is empty"),
        ("sequence,goal,t,x\n", "line 2: column 1: no rows"),
        (
            "source,time_s,face,yaw_deg,pitch_deg,roll_deg\nnod.mp4,0,1,0,0,0\nnod.mp4,0,2,0,0,0\n",
            "line 2: column 3 .face.: nod.mp4 shows several faces",
        ),
        ("1,2,3\n", "line 1: column 1: no header"),
        (CLEAN + "s,a,2,1\n", r"line 5: column 5 \(y\) is missing"),
        (CLEAN + "s,a,2,1,2,3\n", "line 5: column 6 has no name"),
        (CLEAN.replace("s,a,0,1.5,2", "s,a,0,1.5"), r"line 2: column 5 \(y\) is missing"),
        (CLEAN.replace("-3", "low"), r"line 3: column 5 \(y\): 'low' is not a number"),
        (CLEAN.replace("-3", ""), r"line 3: column 5 \(y\): has no value"),
        (CLEAN.replace("-3", "inf"), r"line 3: column 5 \(y\): 'inf' is too large"),
        (CLEAN.replace("a,1,", "a,0,"), "line 4: column 3 .* line 2 has the same sequence"),
        (CLEAN + "u,a,0,1,1\n", "line 5: .* 'u' has 1 complete rows"),
        (CLEAN.replace("s,a,1", "s,A,1"), "line 2: column 2 .* and another in other rows"),
        (CLEAN.replace("goal", "label"), "no column 'goal'"),
        (CLEAN.replace(",y", ",X"), "column 5: 'X' is there twice"),
        ("sequence;goal;t;x\ns;a;0;1,200\n", "line 2: .* may be thousands or decimals"),
    ],
)
def test_errors_name_the_line_and_the_column(tmp_path, text, message):
    with pytest.raises(FileError, match=message):
        read(tmp_path, text, to_learn=True)


def test_sequence_names_may_start_again_for_each_goal(tmp_path):
    again = CLEAN.partition("\n")[2].replace(",a,", ",b,")
    assert read(tmp_path, CLEAN + again).goals == {"a/s": "a", "b/s": "b"}


def test_pose_output_gives_head_angles_with_the_goal_in_the_clips_name(tmp_path):
    rows = [f"clips/nod_2.mp4,{i},{i / 30},1,0.9,90,{i},0" for i in range(3)]
    header = "source,frame,time_s,face,x_m,yaw_deg,pitch_deg,roll_deg"
    file = read(tmp_path, "\n".join([header, *rows]), to_learn=True)
    assert file.head_angles and file.goals == {"clips/nod_2.mp4": "nod"}
    assert file.tracks["clips/nod_2.mp4"].states[1] == pytest.approx(np.radians([90, 1, 0]))


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(CLEAN)), st.integers(0, 5), st.text(',;"\n\r\0 .:-e1tn', max_size=4))
def test_any_slip_gives_tracks_or_a_file_error(tmp_path, place, lost, typed):
    try:
        assert read(tmp_path, CLEAN[:place] + typed + CLEAN[place + lost :]).tracks
    except FileError as error:
        assert "in.csv, line" in str(error)
