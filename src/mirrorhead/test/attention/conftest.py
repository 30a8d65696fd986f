"""A desk without pixels: a person's noisy head poses drive a planner, which drives a head."""

import math

import numpy as np
import pytest

from mirrorhead.attention.planner import Planner
from mirrorhead.attention.scene import Scene
from mirrorhead.geometry.facing import facing_from_direction
from mirrorhead.heads.description import HeadDescription
from mirrorhead.heads.profile import TrapezoidProfile
from mirrorhead.perception.estimate import HeadEstimate

TICK_S = 1 / 60
HALF_VIEW_RAD = np.radians([30, 21])
ASSUMED_SHARE = 0.75


class Person:
    def __init__(self, robot, rng, position=(1.0, 0.0, 0.4), share=0.75, bias_deg=0, sway_deg=0.7):
        self.position, self.share = np.array(position), share
        self.rng, self.robot, self.sway_deg = rng, robot, sway_deg
        self.to_robot = facing_from_direction(robot - self.position)
        self.bias = np.radians(np.broadcast_to(bias_deg, 2))
        self.name, self.present, self.eyes_open, self.gain_sd = "", True, True, 0.17
        self._waves = rng.uniform(0.1, 0.6, (2, 3)) * math.tau, rng.uniform(0, math.tau, (2, 3))
        self._turns, self._aimed = [], np.zeros(2)

    def turn(self, point, start_s, duration_s, aim_sd_deg):
        whole = facing_from_direction(np.asarray(point) - self.position) - self.to_robot
        aim = self.share * whole + np.radians(self.rng.normal(0, aim_sd_deg, 2))
        self._turns.append((start_s, duration_s, aim - self._aimed))
        self._aimed = aim

    def estimate(self, time_s, face):
        turned = self._aimed + self.bias + np.radians(self.rng.normal(0, 0.5, 2))
        for start_s, duration_s, step in self._turns[-3:]:
            u = min(max((time_s - start_s) / duration_s, 0), 1)
            turned -= step * (1 - u**3 * (10 - 15 * u + 6 * u**2))
        rates, phases = self._waves
        turned += np.radians(self.sway_deg) * np.sin(rates * time_s + phases).sum(1) / 1.5**0.5
        return HeadEstimate(
            time_s=time_s,
            face=face,
            instructor=True,
            position=self.position + self.rng.normal(0, 0.003, 3),
            position_covariance=np.eye(3) * 1e-3,
            angles=np.append(self.to_robot + turned, 0.0),
            angle_covariance=np.eye(3) * 1e-3,
            gaze=self.to_robot + turned / ASSUMED_SHARE,
            gaze_covariance=np.eye(2) * 1e-2,
            eyes_open=float(self.eyes_open),
        )


class Desk:
    def __init__(self, head, scene, seed=0, mode="follow", **person):
        self.head, self.scene = head, scene
        self.planner = Planner(head, scene, mode)
        self.person = Person(self.planner.body.eye, np.random.default_rng(seed), **person)
        self.motors = [TrapezoidProfile(joint, 0.0) for joint in (head.pan, head.tilt)]
        self.gain, self.backlash_rad, self.joints = 1.0, 0.0, np.zeros(2)
        self.ticks, self.face, self.in_view = 0, 0, False
        self.aims, self.confirmed, self.dwells = [], [], []

    @property
    def time_s(self):
        return self.ticks * TICK_S

    @property
    def state(self):
        return self.aims[-1].state if self.aims and self.aims[-1] else "idle"

    def error_deg(self, point):
        x, y, z = self.head.kinematics.gaze_pose(*self.joints).from_parent(np.asarray(point))
        return math.degrees(math.atan2(math.hypot(y, z), x))

    def run(self, duration_s, until=lambda: False):
        for _ in range(round(duration_s / TICK_S)):
            self._tick()
            if until():
                return True
        return False

    def look(self, target, duration_s=0.8, aim_sd_deg=1.5):
        point = self.person.robot if target == "robot" else target
        point = self.scene.targets[point].position if isinstance(point, str) else point
        self.person.turn(point, self.time_s, duration_s, aim_sd_deg)
        return self.time_s + duration_s

    def trial(self, target, **turn):
        """From mutual gaze, look at a target and back. Return what the robot first dwelt on."""
        self.run(4, until=lambda: self.state == "watch" and self.in_view)
        self.run(1.0)
        self.look(target, **turn)
        dwelt = self.run(4, until=lambda: self.state == "dwell")
        chosen = self.aims[-1].target if dwelt else None
        self.run(0.5)
        self.look("robot")
        return chosen

    def _tick(self):
        self.ticks += 1
        planner, before = self.planner, self.state
        planner.body.read(self.time_s, self.joints)
        if self.ticks % 2:
            planner.see(self.time_s, self._visible_heads(), self.person.name)
        aim = planner.step(self.time_s)
        self.aims.append(aim)
        self.confirmed += planner.take_confirmed(self.time_s)
        if self.state == "dwell" != before:
            self.dwells.append(aim.target)
        for motor, command in zip(
            self.motors, planner.command_for(aim) if aim else (), strict=False
        ):
            motor.target_rad = command
        driven = self.gain * np.array([motor.advance(TICK_S) for motor in self.motors])
        self.joints = np.clip(
            self.joints, driven - self.backlash_rad / 2, driven + self.backlash_rad / 2
        )

    def _visible_heads(self):
        x, y, z = self.head.kinematics.camera_pose(*self.joints).from_parent(self.person.position)
        visible = self.person.present and (np.abs(np.arctan2([y, z], x)) < HALF_VIEW_RAD).all()
        self.face += visible and not self.in_view
        self.in_view = visible
        return [self.person.estimate(self.time_s - 2 * TICK_S, self.face)] if visible else []


@pytest.fixture(scope="session")
def head(config):
    return HeadDescription.load(config / "heads" / "gazebo.yaml")


@pytest.fixture(scope="session")
def scene(config):
    return Scene.load(config / "scenes" / "default.yaml")


@pytest.fixture
def make_desk(head, scene):
    return lambda head=head, scene=scene, **options: Desk(head, scene, **options)


@pytest.fixture
def desk(make_desk):
    return make_desk()
