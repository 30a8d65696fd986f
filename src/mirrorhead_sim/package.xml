<?xml version="1.0"?>
<package format="3">
  <name>mirrorhead_sim</name>
  <version>0.1.0</version>
  <description>A Biclops head and a person in Gazebo, and the scoring of a simulated run. Needs Gazebo's Python bindings.</description>
  <maintainer email="maintainers@mirrorhead.invalid">The Mirrorhead maintainers</maintainer>
  <license>Apache-2.0</license>

  <test_depend>domain_coordinator:gz_sim_vendor</test_depend>
  <test_depend>domain_coordinator:mirrorhead</test_depend>
  <test_depend>domain_coordinator:mirrorhead_msgs</test_depend>
  <test_depend>domain_coordinator:mirrorhead_nodes</test_depend>
  <test_depend>domain_coordinator:python3-jinja2</test_depend>
  <test_depend>domain_coordinator:python3-psutil</test_depend>
  <test_depend>domain_coordinator:rclpy</test_depend>
  <test_depend>domain_coordinator:rosgraph_msgs</test_depend>
  <test_depend>domain_coordinator:sensor_msgs</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>
  <test_depend>domain_coordinator</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
