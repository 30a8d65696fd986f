<?xml version="1.0"?>
<package format="3">
  <name>mirrorhead</name>
  <version>0.1.0</version>
  <description>Head pose, gaze following and imitation for pan/tilt robot heads, without ROS. The dependencies that rosdep cannot supply are in environment/jazzy-requirements.txt.</description>
  <maintainer email="maintainers@mirrorhead.invalid">The Mirrorhead maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-click</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-networkx</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-pip</exec_depend>
  <exec_depend>python3-platformdirs</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-serial</exec_depend>
  <exec_depend>python3-threadpoolctl</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>
  <test_depend>domain_coordinator</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
