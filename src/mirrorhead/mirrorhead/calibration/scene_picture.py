"""A scene from above, from the side, and through the instructor's eyes."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from mirrorhead.arrays import Floats
from mirrorhead.attention.scene import Scene
from mirrorhead.attention.scene_file import ROBOT
from mirrorhead.calibration.targets import ClosePair
from mirrorhead.errors import FileError
from mirrorhead.files.atomic import replacing
from mirrorhead.geometry.facing import facing_from_direction

MAX_LABELS, MAX_LINES = 40, 500


def draw_scene(
    path: Path, scene: Scene, eyes: Floats, robot: Floats, pairs: list[ClosePair]
) -> None:
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise FileError(path, "should end in .png, .pdf or .svg")
    names = [*scene.targets, ROBOT, "instructor"]
    points = np.vstack([scene.positions, robot, eyes])
    index = {name: i for i, name in enumerate(names[:-1])}
    links = [[index[pair.first], index[pair.second]] for pair in pairs]
    confused = {i for link in links for i in link}
    colours = ["tab:red" if i in confused else "tab:blue" for i in range(len(names) - 2)]
    colours += ["black", "tab:green"]
    seen = np.degrees(facing_from_direction(points[:-1] - eyes))
    panels = [
        ("From above", "y (m)", "x (m)", points[:, [1, 0]]),
        ("From the robot's right", "x (m)", "z (m)", points[:, [0, 2]]),
        ("As the instructor sees it", "to their left (degrees)", "down (degrees)", seen),
    ]
    figure = Figure(figsize=(14, 5), layout="constrained")
    above, side, view = figure.subplots(1, 3)
    for axes, (title, across, up, places) in zip((above, side, view), panels, strict=True):
        axes.set(title=title, xlabel=across, ylabel=up)
        axes.set_aspect("equal", adjustable="datalim")
        axes.margins(0.18)
        axes.grid(alpha=0.25)
        for link in links[:MAX_LINES]:
            axes.plot(*places[link].T, color="tab:red", linewidth=1)
        axes.scatter(*places.T, c=colours[: len(places)], zorder=3)
        labels: dict[tuple[float, ...], list[str]] = {}
        for name, place in list(zip(names, places.round(2), strict=False))[-MAX_LABELS:]:
            labels.setdefault(tuple(place), []).append(name)
        for (x, y), here in labels.items():
            style = {"ha": "center", "fontsize": 8, "parse_math": False}
            axes.annotate("\n".join(here), (x, y), (0, 6), textcoords="offset points", **style)
    for height in scene.surface_heights.values():
        side.axhline(height, color="tab:brown", linewidth=1)
    above.invert_xaxis()
    view.invert_xaxis()
    view.invert_yaxis()
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=100)
