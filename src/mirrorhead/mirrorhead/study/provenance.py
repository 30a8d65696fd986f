"""What a recording says about the software, the models and the files behind it."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from mirrorhead import perception
from mirrorhead.errors import FileError
from mirrorhead.files.atomic import write_text
from mirrorhead.files.stored import instructor_folder, storage_folder
from mirrorhead.files.text import read_text
from mirrorhead.files.yaml_file import LIMIT_MB
from mirrorhead.perception.networks import MODELS

LEARNED_LIMIT_MB = 16


def describe_software() -> dict[str, Any]:
    fitted = sorted(Path(perception.__file__).with_name("fitted").glob("*.*"))
    hashes = {Path(member).name: digest for member, digest in MODELS.members.items()}
    return {
        "version": metadata.version("mirrorhead"),
        "models": hashes | {path.name: _sha256(path) for path in fitted},
    }


def describe_run(parameters: Mapping[str, Mapping[str, Any]], instructor: str) -> dict[str, Any]:
    """``parameters`` go by node. Of all instructors, only the present one is named or copied."""
    own = sorted(instructor_folder(instructor).glob("*.json")) if instructor else []
    home = storage_folder()
    shared = [
        p for p in sorted(home.rglob("*.json")) if p.relative_to(home).parts[0] != "instructors"
    ]
    files = {}
    # The stack may run on another machine, whose files cannot be read here.
    with suppress(FileError):
        if head := parameters.get("head_pose_estimator", {}).get("head"):
            files["head"] = read_text(Path(head), limit_mb=LIMIT_MB)
    return describe_software() | {
        "parameters": parameters,
        "files": files,
        "learned": {path.relative_to(home).as_posix(): _sha256(path) for path in shared + own},
        "instructor": instructor,
        "instructor_files": {path.name: read_text(path, limit_mb=LEARNED_LIMIT_MB) for path in own},
    }


def restore_instructor(provenance: Mapping[str, Any]) -> None:
    """Put the recorded calibration into the storage folder, which should be a temporary one."""
    for name, text in provenance.get("instructor_files", {}).items():
        write_text(instructor_folder(provenance["instructor"]) / Path(name).name, text)


def _sha256(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
