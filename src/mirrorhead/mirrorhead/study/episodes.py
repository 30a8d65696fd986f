"""Mutual gaze and joint attention: where a look of the person and one of the robot meet."""

import bisect
from dataclasses import dataclass

from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.study.gaps import ROBOT_AWAY, Gap
from mirrorhead.study.looks import PERSON, Look

MUTUAL_GAZE, JOINT_ATTENTION = "mutual_gaze", "joint_attention"


@dataclass(frozen=True, kw_only=True)
class Episode:
    """``seen`` is false where the person's look had to be assumed while the robot faced away.

    ``latency_s`` runs from the leader's onset to the other's. Unless ``latency_seen``, one of
    them is only where tracking began. Where the order of the two is unknown, there is no leader.
    """

    kind: str
    target: str
    onset_s: float
    offset_s: float
    leader: str
    latency_s: float | None
    latency_seen: bool
    seen: bool


def find_episodes(person: list[Look], robot: list[Look], gaps: list[Gap]) -> list[Episode]:
    """A camera on the head loses the face exactly when the robot joins a look at an object.

    So such a look is taken to last through the gap that the robot's turn causes.
    """
    gap_until = {gap.onset_s: gap.offset_s for gap in gaps if gap.cause == ROBOT_AWAY}
    gap_since = {offset_s: onset_s for onset_s, offset_s in gap_until.items()}
    episodes, joined = [], set()
    for before, look in zip([None, *person], person, strict=False):
        start_s, end_s, wanted = look.onset_s, look.offset_s, PERSON
        if look.target != ROBOT:
            start_s, end_s = gap_since.get(start_s, start_s), gap_until.get(end_s, end_s)
            wanted = look.target
        # The person was seen to rest on something else until the robot turned away.
        came_later = bool(before and before.offset_s == start_s and before.target != look.target)
        for index in _overlapping(robot, start_s, end_s):
            other = robot[index]
            assumed = other.offset_s <= look.onset_s or look.offset_s <= other.onset_s
            # The two sides of one gap are one look, and make one episode.
            if other.target == wanted != ELSEWHERE and not (assumed and index in joined):
                joined.add(index)
                span_s = max(start_s, other.onset_s), min(end_s, other.offset_s)
                episodes.append(_episode(look, other, *span_s, came_later=came_later))
    return sorted(episodes, key=lambda episode: episode.onset_s)


def _overlapping(looks: list[Look], start_s: float, end_s: float) -> range:
    first = bisect.bisect_right(looks, start_s, key=lambda look: look.offset_s)
    return range(first, bisect.bisect_left(looks, end_s, key=lambda look: look.onset_s))


def _episode(
    person: Look, robot: Look, onset_s: float, offset_s: float, *, came_later: bool
) -> Episode:
    first, second = sorted((person, robot), key=lambda look: look.onset_s)
    mutual = person.target == ROBOT
    ordered = second.onset_seen or (came_later and second is person)
    return Episode(
        kind=MUTUAL_GAZE if mutual else JOINT_ATTENTION,
        target="" if mutual else person.target,
        onset_s=onset_s,
        offset_s=offset_s,
        leader=first.agent if ordered else "",
        latency_s=second.onset_s - first.onset_s if ordered else None,
        latency_seen=first.onset_seen and second.onset_seen,
        seen=person.onset_s <= onset_s and offset_s <= person.offset_s,
    )
