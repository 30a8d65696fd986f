<?xml version="1.0"?>
<package format="3">
  <name>mirrorhead_sim</name>
  <version>0.1.0</version>
  <description>A Biclops head and a person in Gazebo, and the scoring of a simulated run.</description>
  <maintainer email="maintainers@mirrorhead.invalid">The Mirrorhead maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>gz_msgs_vendor</exec_depend>
  <exec_depend>gz_sim_vendor</exec_depend>
  <exec_depend>gz_tools_vendor</exec_depend>
  <exec_depend>gz_transport_vendor</exec_depend>
  <exec_depend>mirrorhead</exec_depend>
  <exec_depend>mirrorhead_msgs</exec_depend>
  <exec_depend>mirrorhead_nodes</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <test_depend>domain_coordinator</test_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
