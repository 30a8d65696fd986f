"""Mutual gaze and joint attention: where a look of the person and one of the robot meet."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mirrorhead.attention.scene_file import ELSEWHERE, ROBOT
from mirrorhead.study.gaps import ROBOT_AWAY, Gap
from mirrorhead.study.looks import PERSON, Look

MUTUAL_GAZE, JOINT_ATTENTION = "mutual_gaze", "joint_attention"
# The frames next to a gap, with the face at the edge of the image, say little.
SLACK_S = 0.4
LAST_FRAMES_S = 0.15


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


def bridged(person: list[Look], gaps: list[Gap]) -> list[Look]:
    """A look at an object before the robot turns away, and again after it is back, is one look."""
    looks: list[Look] = []
    for look in (_cut_by_the_robot(look, gaps) for look in person):
        if looks and looks[-1].target == look.target not in (ROBOT, ELSEWHERE):
            before = looks[-1]
            between = [gaps[i] for i in _overlapping(gaps, before.offset_s, look.onset_s)]
            away_s = sum(g.offset_s - g.onset_s for g in between if g.cause == ROBOT_AWAY)
            if away_s and look.onset_s - before.offset_s - away_s < SLACK_S:
                confidence = min(before.confidence, look.confidence)
                looks[-1] = replace(
                    look,
                    onset_s=before.onset_s,
                    onset_seen=before.onset_seen,
                    confidence=confidence,
                )
                continue
        looks.append(look)
    return looks


def _cut_by_the_robot(look: Look, gaps: list[Gap]) -> Look:
    """As the face slips out of the image, its gaze seems to move. That is no end of a look."""
    for index in _overlapping(gaps, look.offset_s, look.offset_s + LAST_FRAMES_S):
        gap = gaps[index]
        if gap.cause == ROBOT_AWAY and gap.onset_s >= look.offset_s and look.target != ROBOT:
            return replace(look, offset_s=gap.onset_s, offset_seen=False)
    return look


def find_episodes(person: list[Look], robot: list[Look], gaps: list[Gap]) -> list[Episode]:
    """A camera on the head loses the face exactly when the robot joins a look at an object.

    So such a look is taken to last through the gap that the robot's turn causes.
    """
    gap_until = {gap.onset_s: gap.offset_s for gap in gaps if gap.cause == ROBOT_AWAY}
    gap_since = {offset_s: onset_s for onset_s, offset_s in gap_until.items()}
    episodes = []
    for before, look in zip([None, *person], person, strict=False):
        start_s, end_s, wanted = look.onset_s, look.offset_s, PERSON
        if look.target != ROBOT:
            start_s, end_s = gap_since.get(start_s, start_s), gap_until.get(end_s, end_s)
            wanted = look.target
        # The person was seen to rest on something else until the robot turned away.
        came_later = bool(before and before.offset_s == start_s and before.target != look.target)
        for index in _overlapping(robot, start_s, end_s):
            other = robot[index]
            if other.target == wanted != ELSEWHERE:
                span_s = max(start_s, other.onset_s), min(end_s, other.offset_s)
                seen = not _overlapping(gaps, *span_s)
                episodes.append(_episode(look, other, *span_s, came_later=came_later, seen=seen))
    return sorted(episodes, key=lambda episode: episode.onset_s)


def _overlapping(looks: Sequence[Look | Gap], start_s: float, end_s: float) -> range:
    first = bisect.bisect_right(looks, start_s, key=lambda look: look.offset_s)
    return range(first, bisect.bisect_left(looks, end_s, key=lambda look: look.onset_s))


def _episode(
    person: Look, robot: Look, onset_s: float, offset_s: float, *, came_later: bool, seen: bool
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
        seen=seen,
    )
