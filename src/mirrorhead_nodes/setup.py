from pathlib import Path

from setuptools import find_packages, setup

PACKAGE = "mirrorhead_nodes"

setup(
    name=PACKAGE,
    version="0.1.0",
    description="The rclpy nodes of Mirrorhead",
    license="Apache-2.0",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={"": ["dds/*.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            "camera = mirrorhead_nodes.camera:Camera.main",
            "face_detector = mirrorhead_nodes.face_detector:FaceDetector.main",
            "head_pose_estimator = mirrorhead_nodes.head_pose_estimator:HeadPoseEstimator.main",
            "imitation_planner = mirrorhead_nodes.imitation_planner:ImitationPlanner.main",
            "goal_recognizer = mirrorhead_nodes.goal_recognizer:GoalRecognizer.main",
            "window = mirrorhead_nodes.window:Window.main",
            "visualizer = mirrorhead_nodes.visualizer:Visualizer.main",
            "hri_bridge = mirrorhead_nodes.hri_bridge:HriBridge.main",
            "head_driver = mirrorhead_nodes.head_driver:HeadDriver.main",
        ],
        "mirrorhead.head_backends": [
            "ros2_control = mirrorhead_nodes.ros2_control_head:Ros2ControlHead",
        ],
        "mirrorhead.head_verbs": ["graph = mirrorhead_nodes.verbs._head:commands"],
        "mirrorhead.verbs": [
            f"{verb.stem} = {PACKAGE}.verbs.{verb.stem}:command"
            for verb in Path(PACKAGE, "verbs").glob("[a-z]*.py")
        ],
    },
)
