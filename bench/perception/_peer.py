"""Runs FaceMesh, and turns its landmarks into a pose by the same Procrustes fit as ours."""

import tempfile
from pathlib import Path

import numpy as np

from bench.peers import run_peer
from mirrorhead.geometry.face_frame import facing_from_rotation
from mirrorhead.perception.mesh import Mesh


def facemesh(mode, sources):
    """Yaw and pitch (NaN without a face) and CPU seconds, for each image."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "meshes.npy"
        script = Path(__file__).with_name("_facemesh.py")
        seconds = run_peer(["mediapipe==0.10.21"], script, mode, out, *sources)
        meshes = np.load(out)
    angles = np.full((len(meshes), 2), np.nan)
    for index in np.flatnonzero(np.isfinite(meshes[:, 0, 0])):
        angles[index] = facing_from_rotation(Mesh(None, meshes[index], 1.0).rotation)[:2]
    return angles, np.array(seconds)
