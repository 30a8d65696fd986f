"""The Gazebo topics of the world."""

ROBOT_JOINTS = "/robot/joints"
INSTRUCTOR_JOINTS = "/truth/instructor"


def image(camera: str) -> str:
    return f"/camera/{camera}/image"


def command(joint: str) -> str:
    return f"/command/{joint}"
