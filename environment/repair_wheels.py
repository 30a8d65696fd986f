"""Make the ROS 2 wheels usable from the prefix that they were installed into."""

import shutil
import sys
from importlib import metadata
from pathlib import Path

import numpy as np

BUILDER_PREFIX = "/opt/python/cp311-cp311"
BUILDER_NUMPY = f"{BUILDER_PREFIX}/lib/python3.11/site-packages/numpy/_core/include"


def rewrite_cmake_exports() -> None:
    """Replace the paths of the machine that built the wheels with ours."""
    for export in Path(sys.prefix).glob("share/*/cmake/*.cmake"):
        text = export.read_text()
        if BUILDER_PREFIX in text:
            text = text.replace(BUILDER_NUMPY, np.get_include())
            export.write_text(text.replace(BUILDER_PREFIX, sys.prefix))


def link_libraries(folder: Path) -> None:
    """Gather the ROS libraries: the prefix's whole lib folder would break system programs."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    libraries = {
        file.name: Path(file.locate()).resolve()
        for wheel in metadata.distributions()
        if wheel.name.startswith("ros-")
        for file in wheel.files or ()
        if file.name.startswith("lib") and ".so" in file.name
    }
    for name, library in libraries.items():
        (folder / name).symlink_to(library)


if __name__ == "__main__":
    rewrite_cmake_exports()
    link_libraries(Path(sys.argv[1]))
