"""State mapping: which of the instructor's joints each of the observer's stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import networkx as nx
import numpy as np
from networkx.algorithms.isomorphism import DiGraphMatcher
from numpy.typing import ArrayLike

from mirrorhead.arrays import Floats
from mirrorhead.errors import MirrorheadError

MAX_MATCHES = 10_000
PARALLEL = 0.9
# In a mirror, y changes sign; an axis of rotation is a pseudovector, so there x and z do.
MIRROR = np.array([-1.0, 1.0, -1.0])
OTHER_SIDE = {"left": "right", "right": "left", "middle": "middle"}


@dataclass(frozen=True)
class Joint:
    """A revolute joint. Its axis is in its own body's frame at rest: x forward, y left, z up."""

    name: str
    axis: tuple[float, float, float]
    parent: str | None = None
    side: Literal["left", "right", "middle"] = "middle"


HUMAN_NECK = (
    Joint("yaw", (0, 0, 1)),
    Joint("pitch", (0, 1, 0), parent="yaw"),
    Joint("roll", (1, 0, 0), parent="pitch"),
)
PAN_TILT = (Joint("pan", (0, 0, 1)), Joint("tilt", (0, 1, 0), parent="pan"))


@dataclass(frozen=True)
class StateMapping:
    """Call it with the instructor's angles (..., joints) to get the observer's.

    ``pairs`` names the instructor's joint for each of the observer's.
    """

    pairs: dict[str, str]
    matrix: Floats

    def __call__(self, instructor_rad: ArrayLike) -> Floats:
        return np.asarray(instructor_rad, dtype=float) @ self.matrix


def match_bodies(
    instructor: Sequence[Joint], observer: Sequence[Joint], *, mirrored: bool = False
) -> StateMapping:
    """Find the observer's kinematic graph inside the instructor's, by subgraph isomorphism.

    Matched joints have parallel axes, the same side and the same order along a limb; joints
    between them may be skipped. Of several matches, the one that skips the fewest wins, and then
    the one nearest the root. Same-side, left stays each body's own left; mirrored, it swaps.
    """
    seen, own = _graph(instructor, mirrored), _graph(observer, False)
    matcher = DiGraphMatcher(
        seen,
        own,
        node_match=lambda a, b: a["side"] == b["side"] and abs(a["axis"] @ b["axis"]) > PARALLEL,
    )
    matches = []
    for match in matcher.subgraph_isomorphisms_iter():
        matches.append({mine: theirs for theirs, mine in match.items()})
        if len(matches) > MAX_MATCHES:
            raise MirrorheadError(f"the bodies match in over {MAX_MATCHES} ways; give fewer joints")
    if not matches:
        raise MirrorheadError(
            f"the instructor has no joints with the axes, sides and order of {', '.join(own)}"
        )

    def cost(pairs: dict[str, str]) -> tuple[int, int]:
        depth = {mine: seen.in_degree(theirs) for mine, theirs in pairs.items()}
        return sum(depth[child] - depth[parent] for parent, child in own.edges), sum(depth.values())

    pairs = min(matches, key=cost)
    matrix = np.zeros((len(instructor), len(observer)))
    for column, joint in enumerate(observer):
        theirs = seen.nodes[pairs[joint.name]]
        matrix[theirs["index"], column] = np.sign(theirs["axis"] @ joint.axis)
    return StateMapping({joint.name: pairs[joint.name] for joint in observer}, matrix)


def neck_to_pan_tilt(*, mirrored: bool = False) -> StateMapping:
    """Maps a person's yaw, pitch and roll to pan and tilt."""
    return match_bodies(HUMAN_NECK, PAN_TILT, mirrored=mirrored)


def _graph(joints: Sequence[Joint], mirrored: bool) -> nx.DiGraph:
    """An edge from each joint to all that it carries, so that a match can skip joints."""
    graph = nx.DiGraph()
    for index, joint in enumerate(joints):
        length = np.linalg.norm(joint.axis)
        if joint.name in graph or not length > 0 or joint.side not in OTHER_SIDE:
            raise MirrorheadError(f"{joint} needs a name of its own, an axis and a known side")
        axis = np.array(joint.axis) / length * (MIRROR if mirrored else 1)
        side = OTHER_SIDE[joint.side] if mirrored else joint.side
        graph.add_node(joint.name, index=index, axis=axis, side=side)
    for joint in joints:
        if joint.parent in graph:
            graph.add_edge(joint.parent, joint.name)
        elif joint.parent is not None:
            raise MirrorheadError(f"joint {joint.name!r} has the unknown parent {joint.parent!r}")
    if not joints or not nx.is_directed_acyclic_graph(graph):
        raise MirrorheadError("a body needs one joint or more, and none may carry itself")
    return nx.transitive_closure_dag(graph)
