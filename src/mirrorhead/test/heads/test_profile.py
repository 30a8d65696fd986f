import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.heads.description import Joint
from mirrorhead.heads.emulators.mechanism import Mechanism
from mirrorhead.heads.profile import TrapezoidProfile

JOINT = Joint(name="pan", min_deg=-90, max_deg=90, max_speed_deg_s=150, max_acceleration_deg_s2=300)


def test_ninety_degrees_take_the_known_time():
    profile = TrapezoidProfile(JOINT, 0.0)
    profile.target_rad = math.pi / 2
    assert sum(length for length, _ in profile.phases()) == pytest.approx(1.1)


def test_a_stop_from_full_speed_takes_the_known_distance():
    profile = TrapezoidProfile(JOINT, -1.5)
    profile.target_rad = 1.5
    braking_from = profile.advance(0.6)
    profile.stop()
    assert math.degrees(profile.advance(0.51) - braking_from) == pytest.approx(37.5)
    assert profile.at_rest


@given(st.lists(st.tuples(st.floats(-90, 90), st.floats(0.001, 1.5)), max_size=20))
def test_it_agrees_with_the_emulators_ramp_and_stays_between_its_targets(moves):
    profile, ramp = TrapezoidProfile(JOINT, 0.0), Mechanism(0.0, (-180, 180))
    for target_deg, seconds in moves:
        profile.target_rad = math.radians(target_deg)
        ramp.head_for(target_deg, 150, 300)
        ramp.run(seconds, 0.0)
        assert math.degrees(profile.advance(seconds)) == pytest.approx(ramp.ramp, abs=0.05)
        assert abs(profile.position_rad) <= math.pi / 2 + 1e-9
