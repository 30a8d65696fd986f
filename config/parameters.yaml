# The node parameters that you are most likely to change, at their defaults; docs/reference.md has
# them all. Pass an edited copy as `parameters:=FILE` to a launch file, or as `--parameters FILE`
# to `mirrorhead start`. A real number needs its decimal point.
/**/camera:
  ros__parameters:
    fps: 30.0
/**/face_detector:
  ros__parameters:
    reliable: false
/**/head_pose_estimator:
  ros__parameters:
    instructor: ""
    learn: true
/**/imitation_planner:
  ros__parameters:
    mode: follow
