from pathlib import Path

from setuptools import find_packages, setup

PACKAGE = "mirrorhead_bringup"

setup(
    name=PACKAGE,
    version="0.1.0",
    description="The Mirrorhead graph, its launch files and its configuration",
    license="Apache-2.0",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        *(
            (f"share/{PACKAGE}/{file.parent}", [str(file)])
            for folder in ("launch", "config")
            for file in Path(folder).rglob("*")
            if file.is_file() and file.suffix != ".pyc"
        ),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "mirrorhead.head_backends": ["virtual = mirrorhead_bringup.virtual_head:VirtualHead"],
        "mirrorhead.verbs": [
            "demo = mirrorhead_bringup.verbs:demo",
            "doctor = mirrorhead_bringup.doctor:command",
            "live = mirrorhead_bringup.verbs:live",
            "replay = mirrorhead_bringup.study_verbs:replay",
            "study = mirrorhead_bringup.study_verbs:study",
            "start = mirrorhead_bringup.verbs:start",
        ],
    },
)
