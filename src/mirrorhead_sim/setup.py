from setuptools import find_packages, setup

PACKAGE = "mirrorhead_sim"

setup(
    name=PACKAGE,
    version="0.1.0",
    description="A Biclops head and a person in Gazebo",
    license="Apache-2.0",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={"": ["*.j2"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": ["demo = mirrorhead_sim.demo:Demo.main"],
        "mirrorhead.head_backends": ["gazebo = mirrorhead_sim.gazebo_head:GazeboHead"],
        "mirrorhead.camera_sources": ["gazebo = mirrorhead_sim.gazebo_camera:GazeboCamera"],
    },
)
