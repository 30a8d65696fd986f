"""The pipelines by name."""

from pathlib import Path

from mirrorhead.perception.appearance import PaperPipeline
from mirrorhead.perception.ellipsoid import EllipsoidModel
from mirrorhead.perception.mesh_pipeline import MeshPipeline
from mirrorhead.perception.tracker import Pipeline

PIPELINES = {"mesh": MeshPipeline, "paper": PaperPipeline}


def load_pipeline(method: str = "mesh", appearance_model: Path | None = None) -> Pipeline:
    model = EllipsoidModel.load(appearance_model) if appearance_model else None
    return PIPELINES[method](model)
