"""A look that another node or a person asks for."""

from mirrorhead.arrays import Floats
from mirrorhead.attention.activity import Activity, Script
from mirrorhead.attention.body import Aim, Body
from mirrorhead.attention.following import DWELL, FOLLOW


class DirectedLook(Activity):
    """Turns to ``point`` and rests there for ``dwell_s``, which may be infinite."""

    def __init__(self, body: Body, target: str, point: Floats, dwell_s: float) -> None:
        super().__init__(body)
        self._target, self._point, self._dwell_s = target, point, dwell_s

    def script(self) -> Script:
        yield from look_at(self, self._target, self._point, self._dwell_s)


def look_at(activity: Activity, target: str, point: Floats, dwell_s: float) -> Script:
    angles = activity.body.aim_at(point)
    yield from activity.go_to(Aim(FOLLOW, angles, target, point))
    yield from activity.hold(Aim(DWELL, angles, target, point), dwell_s)
