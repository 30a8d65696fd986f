"""Fig. 4c and d of Shon et al.: the likelihood of a head's pan and tilt."""

import math
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.cli.comparison import Comparison
from mirrorhead.errors import FileError
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.imitation.maze.pictures import save_picture
from mirrorhead.perception.appearance import (
    POSES,
    TEMPERATURE,
    default_model,
    pose_likelihood,
    upright_view,
)
from mirrorhead.perception.ellipsoid import points_seen
from mirrorhead.perception.skin import skin_regions
from mirrorhead.perception.sources import read_photo

RENDERED_POSE_DEG = (30.0, -15.0)
SIDE_PX = 256
HFOV_RAD = math.radians(25)
POSES_DEG = np.degrees(POSES)
CELL_DEG = float(POSES_DEG[0, 1, 0] - POSES_DEG[0, 0, 0])


def reproduce_figure_4(
    folder: Path, photo: Path | None, true_deg: tuple[float, float] | None
) -> list[Comparison]:
    """With no photo, the model's own features for ``true_deg`` stand in for a face."""
    if photo:
        title, (surface, face) = "(d) The face", _from_photo(photo)
    else:
        true_deg = true_deg or RENDERED_POSE_DEG
        title, (surface, face) = "(d) The model's mean brightness", _from_model(true_deg)
    peak = POSES_DEG.reshape(-1, 2)[surface.argmax()]
    save_picture(_draw(surface, peak, true_deg, face, title), folder / "fig4.png")

    ours, agrees = f"peak at pan {peak[0]:.1f} and tilt {peak[1]:.1f} degrees", None
    if true_deg:
        error = math.dist(peak, true_deg)
        ours += f", {error:.1f} from the true pose"
        agrees = error <= 2 * CELL_DEG if photo else None
    if not photo:
        note = "No verdict, as the features were drawn from the model itself. Give --photo."
    elif not true_deg:
        note = "Give the photo's true pan and tilt with --pose-deg for a verdict."
    else:
        note = f"A match is read as within two cells, which is {2 * CELL_DEG:g} degrees."
    return [
        Comparison(
            "Fig. 4c",
            "the brightest region of the pose likelihood",
            "matches the true pan and tilt of one face",
            ours,
            agrees,
            note,
        ),
        Comparison(
            "Text",
            "the mean error of head pose, leaving one person out",
            "4.6 degrees, on 27 images of the authors' own",
            "not measured here, as it needs labelled photos",
            note="`./run bench perception` measures it on Pointing'04.",
        ),
    ]


def _from_photo(photo: Path) -> tuple[Floats, Pixels]:
    image = read_photo(photo).pixels
    if not (boxes := skin_regions(image)):
        raise FileError(photo, "the paper's detector finds no face-shaped region of skin tone")
    view = upright_view(CameraModel.from_fov(image.shape[1], image.shape[0], HFOV_RAD), boxes[0])
    return pose_likelihood(default_model("skin"), image, view), view.crop(image, SIDE_PX)


def _from_model(pose_deg: tuple[float, float]) -> tuple[Floats, Pixels]:
    """The features are drawn directly, since a picture of the mean has lost its edges."""
    model, (yaw, pitch) = default_model("skin"), np.radians(pose_deg).tolist()
    seen = points_seen(yaw, pitch)
    features = np.random.default_rng(0).normal(
        np.array(model.means)[seen], np.array(model.sds)[seen]
    )
    scores = model.log_likelihood(features)
    face = cv2.cvtColor(model.mean_face(yaw, pitch), cv2.COLOR_GRAY2BGR)
    return np.exp((scores - scores.max()) / TEMPERATURE), face


def _draw(
    surface: Floats, peak: Floats, true_deg: tuple[float, float] | None, face: Pixels, title: str
) -> Figure:
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    figure.suptitle("Shon et al., Fig. 4, from our own ellipsoid model")
    left, right = figure.subplots(1, 2, width_ratios=[1.7, 1])
    cells = left.pcolormesh(POSES_DEG[..., 0], POSES_DEG[..., 1], surface, cmap="magma", vmin=0)
    figure.colorbar(cells, label="likelihood over its peak")
    left.plot(*peak, "o", mfc="none", mec="#0072b2", ms=14, mew=2, label="peak")
    if true_deg:
        left.plot(*true_deg, "X", mfc="k", mec="w", ms=11, label="true pose")
    left.set(
        title="(c) Likelihood over pan and tilt",
        xlabel="pan, degrees to the person's left",
        ylabel="tilt, degrees downwards",
        aspect="equal",
    )
    left.invert_yaxis()
    left.legend(labelspacing=1, borderpad=0.8)
    right.imshow(face[..., ::-1])
    right.set(title=title, xticks=[], yticks=[])
    return figure
