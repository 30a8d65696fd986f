"""The nodes of each set-up, written once for the launch files and for hosting in one process."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ament_index_python import get_package_share_path

from mirrorhead.errors import FileError
from mirrorhead.heads.description import HeadDescription

if TYPE_CHECKING:
    from mirrorhead_nodes.hosting import Host

CONFIG = get_package_share_path("mirrorhead_bringup") / "config"
PARAMETERS = CONFIG / "parameters.yaml"
DEFAULT_SCENE = CONFIG / "scenes" / "default.yaml"
GAZEBO_HEAD = CONFIG / "heads" / "gazebo.yaml"
LIVE_HEAD = CONFIG / "live" / "head.yaml"
LIVE_SCENE = CONFIG / "live" / "scene.yaml"
MACHINES = ("both", "robot", "workstation")


@dataclass(frozen=True)
class NodeSpec:
    """``node_type`` is `package.executable:Class`."""

    name: str
    node_type: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)

    @property
    def package(self) -> str:
        return self.node_type.partition(".")[0]

    @property
    def executable(self) -> str:
        return self.node_type.partition(".")[2].partition(":")[0]

    def with_parameters(self, parameters: Mapping[str, Any]) -> "NodeSpec":
        return replace(self, parameters={**self.parameters, **parameters})

    def add_to(self, host: "Host") -> Any:
        remappings = {"__node": self.name, **self.remappings}
        return host.add(pkgutil.resolve_name(self.node_type), self.parameters, remappings)


def watching_graph(camera: str, *, head: Path | None = None, loop: bool = False) -> list[NodeSpec]:
    """Perception on a device or a video file; with `none`, on another driver's images."""
    head_file = {"head": _named(head)}
    nodes = [
        NodeSpec("face_detector", "mirrorhead_nodes.face_detector:FaceDetector", head_file),
        NodeSpec(
            "head_pose_estimator",
            "mirrorhead_nodes.head_pose_estimator:HeadPoseEstimator",
            head_file,
        ),
        NodeSpec("goal_recognizer", "mirrorhead_nodes.goal_recognizer:GoalRecognizer", head_file),
        NodeSpec("visualizer", "mirrorhead_nodes.visualizer:Visualizer", head_file),
        NodeSpec("hri_bridge", "mirrorhead_nodes.hri_bridge:HriBridge", head_file),
    ]
    if camera != "none":
        source = {"source": camera, "loop": loop}
        nodes.append(NodeSpec("camera", "mirrorhead_nodes.camera:Camera", head_file | source))
    return nodes


def head_graph(
    head: Path, camera: str, scene: Path | None, *, loop: bool = False
) -> list[NodeSpec]:
    """The whole stack on one head."""
    planner = {"head": _named(head), "scene": _named(scene)}
    return [
        NodeSpec("head_driver", "mirrorhead_nodes.head_driver:HeadDriver", {"head": _named(head)}),
        NodeSpec(
            "imitation_planner", "mirrorhead_nodes.imitation_planner:ImitationPlanner", planner
        ),
        *watching_graph(camera, head=head, loop=loop),
    ]


def on_machine(nodes: list[NodeSpec], machine: str) -> list[NodeSpec]:
    """The share of a graph that runs on one of `MACHINES`. Images cross the network compressed."""
    if machine == "both":
        return nodes
    compressed = {n: {"image_transport": "compressed"} for n in ("face_detector", "hri_bridge")}
    return [
        node.with_parameters(compressed.get(node.name, {}))
        for node in nodes
        if (node.name in ("camera", "head_driver")) == (machine == "robot")
    ]


def simulated_graph(head: Path, scene: Path) -> list[NodeSpec]:
    """The product's side of a simulation: the same stack, on Gazebo's clock and cameras."""
    description = _simulated_head(head, "gazebo")
    nodes = head_graph(head, "gazebo", scene)
    if description.cameras.right:
        nodes.append(replace(nodes[-1], name="right_camera").with_parameters({"side": "right"}))
    return [node.with_parameters({"use_sim_time": True}) for node in nodes]


def live_graph(
    camera: str, head: Path = LIVE_HEAD, scene: Path = LIVE_SCENE, *, loop: bool = False
) -> list[NodeSpec]:
    """A real person at a fixed camera, and a head that exists only in the window."""
    if _simulated_head(head, "virtual").kinematics.camera_on_head:
        raise FileError(head, "cameras.left.mount: should be `fixed`, as a webcam does not turn")
    window = {"head": _named(head), "mirrored": True}
    nodes = [
        NodeSpec("window", "mirrorhead_nodes.window:Window", window),
        *head_graph(head, camera, scene, loop=loop),
    ]
    # The driver starts late, when it can see any other head, and before anything gives commands.
    last = {"head_driver": 1, "imitation_planner": 2, "camera": 3}
    return sorted(nodes, key=lambda node: last.get(node.name, 0))


def demo_node(head: Path, scene: Path, *, trials: int, seed: int, out: Path, gui: bool) -> NodeSpec:
    """The other side: Gazebo, the instructor and the scorer."""
    files = {"head": str(head), "scene": str(scene), "out": str(out)}
    options = {"trials": trials, "seed": seed, "gui": gui}
    return NodeSpec("simulator", "mirrorhead_sim.demo:Demo", files | options)


def _simulated_head(head: Path, backend: str) -> HeadDescription:
    description = HeadDescription.load(head)
    if description.backend.type.lower() != backend:
        cause = f"backend.type: a simulation needs `{backend}`, or it would move that head"
        raise FileError(head, cause)
    return description


def _named(path: Path | None) -> str:
    """Commands in other folders read these parameters back."""
    return str(path.absolute()) if path else ""
