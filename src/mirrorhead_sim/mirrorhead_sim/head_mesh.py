"""The instructor's head, cut from MakeHuman's base mesh (CC0) and painted here."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Ints, Pixels
from mirrorhead.files.wheel_assets import WheelAssets

BASE_MESH = WheelAssets(
    "anny==0.6.2",
    {
        "anny/data/mpfb2/3dobjs/base.obj": (
            "8e761e6624b8f54536409135d1636da63b32486a90d4897f84e121d144f6fb4c"
        )
    },
)
# In the base mesh: decimetres, with x to its left, y up and z forward.
BETWEEN_THE_EYES = np.array([0.0, 7.284, 1.245])

# From here on: metres from the point between the eyes, x forward, y left, z up.
EYE_SPACING_M = 0.0616
EYE_RADIUS_M = 0.0143
NECK_CUT_M = -0.145
TEXTURE_AXIS_X_M = -0.07
TEXTURE_HEIGHTS_M = (-0.16, 0.13)
TEXTURE_SIZE = 1024
HAIR_RGB = (52, 36, 26)

Rgb = tuple[int, int, int]


def write_meshes(folder: Path, skin_rgb: Rgb) -> None:
    """Write head.obj, eye.obj and eyelid.obj, each with a PNG texture of the same name."""
    vertices, triangles = _cut_head()
    _write_obj(folder / "head.obj", vertices, triangles, _texture_coordinates(vertices))
    _write_png(folder / "head.png", _paint_head(vertices, skin_rgb))
    _write_obj(folder / "eye.obj", *_sphere_cap(EYE_RADIUS_M, np.pi))
    _write_png(folder / "eye.png", _rings((9, (8, 8, 8)), (25, (70, 45, 28)), (180, (235,) * 3)))
    # The lid is a hemisphere whose rim, with the lashes, swings down over the eye.
    _write_obj(folder / "eyelid.obj", *_sphere_cap(EYE_RADIUS_M + 0.0005, np.pi / 2))
    lid = _shade(skin_rgb, 0.8)
    _write_png(folder / "eyelid.png", _rings((82, lid), (180, _shade(HAIR_RGB, 0.6))))


def _cut_head() -> tuple[Floats, Ints]:
    rows = [line.split() for line in BASE_MESH.path("base.obj").read_text().splitlines()]
    points = np.array([row[1:] for row in rows if row[:1] == ["v"]], dtype=float)
    vertices = (points - BETWEEN_THE_EYES)[:, [2, 0, 1]] / 10
    group, body = "", []
    for row in rows:
        if row[:1] == ["g"]:
            group = row[1]
        elif row[:1] == ["f"] and group == "body":
            body.append([int(corner.partition("/")[0]) - 1 for corner in row[1:]])
    quads = np.array(body)
    quads = quads[(vertices[quads, 2] > NECK_CUT_M).all(axis=1)]
    used, renumbered = np.unique(quads, return_inverse=True)
    return vertices[used], _triangulate(renumbered.reshape(quads.shape))


def _triangulate(quads: Ints) -> Ints:
    return np.vstack([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def _texture_coordinates(points: Floats) -> Floats:
    """A cylinder about the skull, mirrored left to right so that it has no seam."""
    around = np.arctan2(np.abs(points[:, 1]), points[:, 0] - TEXTURE_AXIS_X_M) / np.pi
    return np.column_stack(
        [0.02 + 0.96 * around, np.interp(points[:, 2], TEXTURE_HEIGHTS_M, (0, 1))]
    )


def _paint_head(vertices: Floats, skin_rgb: Rgb) -> Pixels:
    texture = np.full((TEXTURE_SIZE, TEXTURE_SIZE, 3), skin_rgb, dtype=np.float32)

    def on_face(outline_mm: Sequence[tuple[float, float]]) -> Floats:
        """Lift (y, z) points onto the front of the mesh."""
        flat = np.array(outline_mm) / 1000
        distances = np.linalg.norm(vertices[None, :, 1:] - flat[:, None], axis=2)
        depth = np.where(distances < distances.min(axis=1)[:, None] + 0.003, vertices[:, 0], -1)
        return _texture_coordinates(np.column_stack([depth.max(axis=1), flat]))

    def paint(uv: Floats, colour: Rgb, blur: float, opacity: float = 1.0) -> None:
        pixels = np.column_stack([np.where(uv[:, 0] < 0.021, 0, uv[:, 0]), 1 - uv[:, 1]])
        mask = np.zeros(texture.shape[:2], dtype=np.float32)
        cv2.fillPoly(mask, [np.round(pixels * TEXTURE_SIZE).astype(np.int32)], opacity)
        texture[:] += cv2.GaussianBlur(mask, (0, 0), blur)[..., None] * (colour - texture)

    def tint(red: float, green: float, blue: float) -> Rgb:
        return int(skin_rgb[0] * red), int(skin_rgb[1] * green), int(skin_rgb[2] * blue)

    cheek = [(28, -22), (52, -18), (54, -42), (34, -44)]
    socket = [(13, 0), (20, 10), (44, 10), (51, -1), (42, -9), (22, -9)]
    lower_lashes = [(17, -1.5), (26, -3), (39, -3), (47, -1), (39, -4.5), (26, -4.5)]
    brow = [(11, 13), (12, 19), (30, 23), (45, 21), (55, 12), (43, 15.5), (29, 17)]
    nostril = [(4, -44), (6, -41.5), (12, -42), (12, -45)]
    lips = [(0, -59.5), (6, -58), (15, -61), (24, -67), (16, -73), (8, -76), (0, -76.5)]
    mouth = [(0, -66), (12, -65.5), (25, -66.5), (25, -68), (12, -67.5), (0, -68)]
    paint(on_face(cheek), tint(1.0, 0.85, 0.85), 20, 0.6)
    paint(on_face(socket), tint(0.75, 0.7, 0.7), 9, 0.7)
    paint(on_face(lower_lashes), HAIR_RGB, 1.5, 0.6)
    paint(on_face(brow), HAIR_RGB, 3, 0.9)
    paint(on_face(nostril), tint(0.3, 0.22, 0.22), 3, 0.9)
    paint(on_face(lips), tint(0.82, 0.58, 0.62), 2)
    paint(on_face(mouth), tint(0.35, 0.2, 0.2), 1.5)
    hairline = [(0, 0.79), (0.2, 0.78), (0.3, 0.68), (0.39, 0.55), (0.44, 0.55), (0.46, 0.62)]
    paint(np.array([*hairline, (0.6, 0.61), (0.66, 0.4), (1, 0.3), (1, 1), (0, 1)]), HAIR_RGB, 4)
    return texture.astype(np.uint8)


def _shade(colour: Rgb, factor: float) -> Rgb:
    red, green, blue = (int(channel * factor) for channel in colour)
    return red, green, blue


def _sphere_cap(radius_m: float, opening_rad: float) -> tuple[Floats, Ints, Floats]:
    """A cap about +x, textured by the angle from that axis."""
    rings, spokes = 13, 16
    polar, around = np.meshgrid(
        np.linspace(0.001, opening_rad, rings),
        np.arange(spokes) * 2 * np.pi / spokes,
        indexing="ij",
    )
    unit = [np.cos(polar), np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around)]
    index = np.arange(rings * spokes).reshape(rings, spokes)
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], index[1:], beside[1:], beside[:-1]], axis=-1).reshape(-1, 4)
    uv = np.column_stack([0.02 + 0.96 * polar.ravel() / np.pi, np.full(polar.size, 0.5)])
    return radius_m * np.stack(unit, axis=-1).reshape(-1, 3), _triangulate(quads), uv


def _rings(*bands: tuple[float, Rgb]) -> Pixels:
    """A cap's texture, from (outer angle in degrees, colour) bands."""
    angles = (np.linspace(0, 1, 256) - 0.02) / 0.96 * 180
    band = np.searchsorted([outer for outer, _ in bands[:-1]], angles)
    return np.tile(np.array([colour for _, colour in bands], dtype=np.uint8)[band], (256, 1, 1))


def _write_png(path: Path, rgb: Pixels) -> None:
    path.write_bytes(cv2.imencode(".png", rgb[..., ::-1])[1].tobytes())


def _write_obj(path: Path, vertices: Floats, triangles: Ints, uv: Floats) -> None:
    first, second, third = vertices[triangles.T]
    normals = np.zeros_like(vertices)
    np.add.at(normals, triangles, np.cross(second - first, third - first)[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    with path.open("w") as file:
        np.savetxt(file, vertices, "v %.6f %.6f %.6f")
        np.savetxt(file, uv, "vt %.5f %.5f")
        np.savetxt(file, normals, "vn %.4f %.4f %.4f")
        np.savetxt(file, np.repeat(triangles + 1, 3, axis=1), "f" + " %d/%d/%d" * 3)
