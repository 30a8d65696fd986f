import pytest

from mirrorhead.errors import MirrorheadError
from mirrorhead.imitation.mapping import PAN_TILT, Joint, match_bodies, neck_to_pan_tilt


def arm(side):
    return [
        Joint(f"{side}_shoulder", (1, 0, 0), "waist", side),
        Joint(f"{side}_elbow", (0, 1, 0), f"{side}_shoulder", side),
    ]


PERSON = [
    Joint("waist", (0, 0, 1)),
    *arm("left"),
    *arm("right"),
    Joint("turn", (0, 0, 1), "waist"),
    Joint("lean", (1, 0, 0), "turn"),
    Joint("nod", (0, -1, 0), "lean"),
]


def test_the_neck_maps_same_side_or_mirrored():
    assert neck_to_pan_tilt()([0.3, 0.2, 0.1]).tolist() == [0.3, 0.2]
    assert neck_to_pan_tilt(mirrored=True)([[0.3, 0.2, 0.1]]).tolist() == [[-0.3, 0.2]]


def test_a_head_finds_the_neck_in_a_whole_body_skipping_a_joint_and_flipping_an_axis():
    mapping = match_bodies(PERSON, PAN_TILT)
    assert mapping.pairs == {"pan": "turn", "tilt": "nod"}
    assert mapping(range(8)).tolist() == [5, -7]


def test_a_mirrored_left_arm_copies_the_right():
    robot = [Joint("lift", (1, 0, 0), None, "left"), Joint("bend", (0, 1, 0), "lift", "left")]
    assert match_bodies(PERSON, robot)(range(8)).tolist() == [1, 2]
    assert match_bodies(PERSON, robot, mirrored=True)(range(8)).tolist() == [-3, 4]


@pytest.mark.parametrize(
    ("instructor", "cause"),
    [
        ([Joint("a", (0, 1, 0)), Joint("b", (0, 0, 1), "a")], "no joints with"),
        ([Joint("a", (0, 0, 1), "b")], "unknown parent"),
        ([Joint("a", (0, 0, 1), "a")], "carry itself"),
        ([Joint("a", (0, 0, 0))], "an axis"),
    ],
)
def test_bodies_that_cannot_match_are_refused(instructor, cause):
    with pytest.raises(MirrorheadError, match=cause):
        match_bodies(instructor, PAN_TILT)
