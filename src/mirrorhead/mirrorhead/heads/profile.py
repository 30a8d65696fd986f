"""The fastest motion to a target within a speed and an acceleration, for heads that have none."""

import math

from mirrorhead.heads.description import Joint


class TrapezoidProfile:
    """One joint's set point. ``target_rad`` may change at any time; steps may be of any length."""

    def __init__(self, joint: Joint, position_rad: float) -> None:
        self._top_speed = math.radians(joint.max_speed_deg_s)
        self._acceleration = math.radians(joint.max_acceleration_deg_s2)
        self.position_rad = self.target_rad = position_rad
        self.velocity_rad_s = 0.0

    @property
    def at_rest(self) -> bool:
        return self.velocity_rad_s == 0 and self.position_rad == self.target_rad

    def stop(self) -> None:
        self.target_rad = self._stopping_point()

    def advance(self, duration_s: float) -> float:
        """Move on by ``duration_s``, and return the new position."""
        for length_s, acceleration in self.phases():
            step = min(length_s, max(duration_s, 0.0))
            self.position_rad += (self.velocity_rad_s + acceleration * step / 2) * step
            self.velocity_rad_s += acceleration * step
            duration_s -= length_s
        if duration_s >= 0:
            self.position_rad, self.velocity_rad_s = self.target_rad, 0.0
        return self.position_rad

    def phases(self) -> list[tuple[float, float]]:
        """The rest of the move as (seconds, acceleration): speeding up, cruising and braking."""
        direction = math.copysign(1.0, self.target_rad - self._stopping_point())
        distance = direction * (self.target_rad - self.position_rad)
        speed, rate = direction * self.velocity_rad_s, self._acceleration
        peak = min(math.sqrt(max(rate * distance + speed**2 / 2, 0.0)), self._top_speed)
        cruise = distance - (2 * peak**2 - speed**2) / (2 * rate)
        return [
            (max(peak - speed, 0.0) / rate, direction * rate),
            (max(cruise, 0.0) / self._top_speed, 0.0),
            (peak / rate, -direction * rate),
        ]

    def _stopping_point(self) -> float:
        velocity = self.velocity_rad_s
        return self.position_rad + velocity * abs(velocity) / (2 * self._acceleration)
