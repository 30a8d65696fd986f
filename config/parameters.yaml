# Node parameters that you are most likely to change, at their defaults. Pass an edited copy as
# `parameters:=FILE` to a launch file, or as `--parameters FILE` to `mirrorhead start`.
/**/camera:
  ros__parameters:
    width: 640
    height: 480
    fps: 30.0
