import numpy as np
import pytest

from mirrorhead.attention.scene import Scene
from mirrorhead.geometry.facing import facing_from_direction
from mirrorhead.heads.description import HeadDescription
from mirrorhead.study.session import FRAME, JOINTS, Session

EYES = np.array([1.0, 0.0, 0.4])
TURN_S = 0.6


@pytest.fixture
def scene(config):
    return Scene.load(config / "scenes/default.yaml")


def course(times_s, turns):
    """Minimum-jerk turns, each of which starts at its time and ends at its angles."""
    angles, before = np.zeros((len(times_s), 2)), np.zeros(2)
    for start_s, after in turns:
        phase = np.clip((times_s - start_s) / TURN_S, 0, 1)[:, None]
        angles += (after - before) * phase**3 * (10 - 15 * phase + 6 * phase**2)
        before = after
    return angles


@pytest.fixture
def act(scene, config):
    """Makes a session from the times at which each side starts to turn to a name."""
    head = HeadDescription.load(config / "heads/gazebo.yaml").kinematics
    eye = head.gaze_pose(0, 0).position
    points = {name: np.array(target.position) for name, target in scene.targets.items()}
    points |= {"robot": eye, "person": EYES, "ceiling": np.array([0.5, 0, 1.0])}

    def session(
        person, robot=None, *, end_s=8.0, gain=1.0, bias_deg=(0, 0), noise_deg=0.5, hidden=()
    ):
        frames = np.zeros(int(end_s * 30), FRAME)
        frames["time_s"] = times_s = np.arange(len(frames)) / 30
        ahead = facing_from_direction(eye - EYES)
        turns = [(t, facing_from_direction(points[n] - EYES) - ahead) for t, n in person.items()]
        errors = np.radians(np.random.default_rng(0).normal(bias_deg, noise_deg, (len(frames), 2)))
        frames["gaze"] = ahead + gain * course(times_s, turns) + errors
        frames["face"], frames["position"], frames["gain_sd"], frames["eyes_open"] = (
            1,
            EYES,
            0.17,
            1,
        )
        for start_s, stop_s in hidden:
            frames["face"][(times_s > start_s) & (times_s < stop_s)] = 0
        joints = np.zeros(int(end_s * 50), JOINTS)
        joints["time_s"] = np.arange(len(joints)) / 50
        aims = {-1: "person"} | (robot or {})
        joints["angles"] = course(
            joints["time_s"], [(t, head.aim_at(points[n])) for t, n in aims.items()]
        )
        return Session(
            frames=frames, joints=joints, scenes=[(0.0, scene)], head=head, robot_eye=eye
        )

    return session
