"""A head that is only a motion profile, for the window to draw."""

from collections.abc import Sequence

from mirrorhead.errors import MirrorheadError
from mirrorhead.files.yaml_file import Section
from mirrorhead.heads.backend import BackendContext, HeadBackend, JointSample
from mirrorhead.heads.description import HeadDescription
from mirrorhead.heads.profile import TrapezoidProfile


class Options(Section):
    type: str


class VirtualHead(HeadBackend):
    simulated = True

    def __init__(self, head: HeadDescription, context: BackendContext) -> None:
        super().__init__(head, context)
        context.options(Options)
        self._refuse_other_heads(own=0)
        self._profiles = [TrapezoidProfile(joint, joint.clamp(0.0)) for joint in head.joints]
        self._time_s = context.clock.monotonic()

    def connect(self) -> None:
        self.stop()

    def read(self) -> JointSample:
        self._refuse_other_heads(own=1)
        self._advance()
        return JointSample(self._time_s, tuple(profile.position_rad for profile in self._profiles))

    def move(self, targets_rad: Sequence[float]) -> None:
        self._advance()
        for profile, target in zip(self._profiles, targets_rad, strict=True):
            profile.target_rad = target

    def stop(self) -> None:
        self._advance()
        for profile in self._profiles:
            profile.stop()

    def close(self) -> None:
        self.stop()

    def _advance(self) -> None:
        before_s, self._time_s = self._time_s, self.context.clock.monotonic()
        for profile in self._profiles:
            profile.advance(self._time_s - before_s)

    def _refuse_other_heads(self, own: int) -> None:
        """A real head under the same names would obey this head's commands."""
        node = self.context.node
        if node and node.count_publishers("head/status") > own:
            raise MirrorheadError(
                "another head is running under the same names, and would move too: "
                "open it with `mirrorhead watch`, or give this one a namespace"
            )
