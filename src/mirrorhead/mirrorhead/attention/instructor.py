"""All that the planner knows of the present instructor. The next one inherits none of it."""

from collections.abc import Mapping

from mirrorhead.arrays import Floats
from mirrorhead.attention import preferences
from mirrorhead.attention.looks import Look, LookFinder
from mirrorhead.attention.preferences import Preferences
from mirrorhead.attention.reading import Belief, GazeReader
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ELSEWHERE
from mirrorhead.files.remembered import Remembered
from mirrorhead.files.stored import instructor_folder
from mirrorhead.perception.estimate import HeadEstimate

MAX_UNREPORTED_S = 3.0


class Instructor:
    """Without a ``name``, nothing is stored."""

    def __init__(self, name: str, scene: Scene, saliency: Mapping[str, float], robot: Floats):
        self.name = name
        path = instructor_folder(name) / preferences.FILE_NAME if name else None
        self.preferences = Remembered(Preferences(), path)
        self._scene, self._saliency = scene, saliency
        self.reader = GazeReader(scene, self.preferences.value.prior(saliency), robot)
        self._finder = LookFinder()
        self._turning, self._reported_s = False, 0.0
        self._unreported: list[Look] = []

    def set_scene(self, scene: Scene, saliency: Mapping[str, float]) -> None:
        self._scene, self._saliency = scene, saliency
        self._update_prior()

    def see(self, head: HeadEstimate, *, gesturing: bool) -> Belief:
        belief = self.reader.update(head)
        self._confirm(self._finder.finish() if gesturing else self._finder.update(belief))
        self._turning = belief.resting_s == 0
        return belief

    def forget_evidence(self) -> None:
        self.reader.forget_evidence()
        self._finder.finish()

    def count_look_at(self, goal: str) -> None:
        self.preferences.refresh()
        self.preferences.learn(self.preferences.value.after_look_at(goal))
        self._update_prior()

    def refresh(self) -> None:
        if self.preferences.refresh():
            self._update_prior()

    def take_confirmed(self, time_s: float, *, robot_is_away: bool) -> list[Look]:
        """Looks change the calibration, so they are held back until that disturbs no turn."""
        if robot_is_away:
            self._confirm(self._finder.finish())
        if not self._unreported:
            self._reported_s = time_s
            return []
        overdue = abs(time_s - self._reported_s) > MAX_UNREPORTED_S
        if not (robot_is_away or (overdue and not self._turning)):
            return []
        self._reported_s = time_s
        self.reader.expect_recalibration()
        looks, self._unreported = self._unreported, []
        return looks

    def _confirm(self, look: Look | None) -> None:
        if look and look.goal != ELSEWHERE:
            self._unreported.append(look)

    def _update_prior(self) -> None:
        self.reader.set_scene(self._scene, self.preferences.value.prior(self._saliency))
