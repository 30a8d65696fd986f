<?xml version="1.0"?>
<package format="3">
  <name>mirrorhead_bringup</name>
  <version>0.1.0</version>
  <description>The Mirrorhead graph, its launch files and its configuration.</description>
  <maintainer email="maintainers@mirrorhead.invalid">The Mirrorhead maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>domain_coordinator</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>mirrorhead</exec_depend>
  <exec_depend>mirrorhead_nodes</exec_depend>
  <exec_depend>mirrorhead_sim</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <test_depend>launch_testing</test_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
