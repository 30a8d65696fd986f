import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirrorhead.errors import FileError, MirrorheadError
from mirrorhead.imitation.babbling import Babbler
from mirrorhead.imitation.motor import Aimer, MotorModel

LOWER, UPPER = np.radians([-90, -58]), np.radians([90, 58])


class WornHead:
    def __init__(self, gain=1.15, offset_deg=3.0, backlash_deg=2.0, bend_deg=0.0, noise_deg=0.1):
        self.gain = gain
        self.offset, self.play, self.bend, self.noise = np.radians(
            [offset_deg, backlash_deg / 2, bend_deg, noise_deg]
        )
        self.angles = np.zeros(2)
        self.rng = np.random.default_rng(0)

    def move(self, command):
        shaft = self.gain * command + self.offset + self.bend * np.cos(3 * command)
        self.angles = np.clip(self.angles, shaft - self.play, shaft + self.play)
        return self.angles + self.rng.normal(0, self.noise, 2)


def babbled(move, lower=LOWER, upper=UPPER, **options):
    babbler = Babbler(lower, upper, **options)
    while babbler.command is not None:
        babbler.record(move(babbler.command))
    return babbler.fit()


def worst_error_deg(head, model):
    aimer, rng, errors = Aimer(model), np.random.default_rng(1), []
    for wanted in rng.uniform(0.6 * LOWER, 0.6 * UPPER, (30, 2)):
        for target in (wanted, wanted + rng.normal(0, 0.02, 2)):
            head.move(aimer.command_for(target, head.angles))
            errors.append(np.linalg.norm(head.angles - target))
    return np.degrees(max(errors))


@given(st.floats(0.8, 1.2), st.floats(-8, 8), st.floats(0, 4), st.integers(0, 99))
def test_babbling_corrects_gain_offset_and_backlash(gain, offset, backlash, seed):
    head = WornHead(gain, offset, backlash)
    model = babbled(head.move, seed=seed)
    assert model.pan.gain == pytest.approx(gain, abs=0.01)
    assert np.degrees(model.tilt.backlash_rad) == pytest.approx(backlash, abs=0.3)
    assert worst_error_deg(head, model) < 0.6


def test_cells_that_differ_from_the_shared_law_are_learned():
    head = WornHead(bend_deg=2.0)
    assert worst_error_deg(head, MotorModel()) > 5
    assert worst_error_deg(head, babbled(head.move)) < 0.8


def test_blocked_moves_do_not_spoil_the_model():
    head, blocked = WornHead(), iter(np.isin(np.arange(32), [5, 14, 23]))
    model = babbled(lambda command: head.move(command + 0.15 * next(blocked)))
    assert worst_error_deg(head, model) < 0.6


@given(st.floats(-6, 6), st.floats(-6, 6))
def test_before_babbling_a_command_is_the_wanted_angle(pan, tilt):
    assert Aimer(MotorModel()).command_for([pan, tilt], [0, 0]) == pytest.approx(
        [pan, tilt], abs=1e-6
    )


@given(st.floats(-3, 1), st.floats(0.36, 3), st.integers(12, 60))
def test_commands_stay_inside_the_limits(lower, span, moves):
    commands = Babbler([lower] * 2, [lower + span] * 2, moves=moves).commands
    assert lower + 0.099 * span < commands.min() < commands.max() < lower + 0.901 * span


def test_a_streamed_command_holds_still_despite_sensor_noise():
    head = WornHead(noise_deg=0.05)
    aimer, seen, commands = Aimer(babbled(head.move)), head.angles, []
    for _ in range(50):
        commands.append(aimer.command_for([0.3, -0.2], seen))
        seen = head.move(commands[-1])
    assert np.ptp(commands[1:], axis=0).max() == 0


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (lambda command: np.zeros(2), "hardly moved"),
        (lambda command: -command, "gain -1.00"),
        (WornHead(noise_deg=6).move, "does not follow"),
    ],
)
def test_a_head_that_does_not_obey_gives_no_model(move, cause):
    with pytest.raises(MirrorheadError, match=cause):
        babbled(move)


def test_no_command_comes_from_a_nan():
    with pytest.raises(MirrorheadError, match="cannot aim"):
        Aimer(MotorModel()).command_for([0.1, 0.1], [np.nan, 0])


def test_the_model_is_stored_and_a_wild_one_is_refused(tmp_path):
    model, path = babbled(WornHead().move), tmp_path / "motor.json"
    model.save(path)
    assert MotorModel.load(path) == model
    path.write_text(path.read_text().replace('"gain": 1.', '"gain": 0.0'))
    with pytest.raises(FileError, match=r"pan\.gain"):
        MotorModel.load(path)
