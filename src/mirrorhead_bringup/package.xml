<?xml version="1.0"?>
<package format="3">
  <name>mirrorhead_bringup</name>
  <version>0.1.0</version>
  <description>The Mirrorhead graph, its launch files and its configuration.</description>
  <maintainer email="maintainers@mirrorhead.invalid">The Mirrorhead maintainers</maintainer>
  <license>Apache-2.0</license>

  <test_depend>domain_coordinator:ament_index_python</test_depend>
  <test_depend>domain_coordinator:domain_coordinator</test_depend>
  <test_depend>domain_coordinator:launch</test_depend>
  <test_depend>domain_coordinator:launch_ros</test_depend>
  <test_depend>domain_coordinator:mirrorhead</test_depend>
  <test_depend>domain_coordinator:mirrorhead_nodes</test_depend>
  <test_depend>domain_coordinator:mirrorhead_sim</test_depend>
  <test_depend>domain_coordinator:robot_state_publisher</test_depend>
  <test_depend>domain_coordinator:ros2launch</test_depend>
  <test_depend>launch_testing</test_depend>
  <test_depend>launch_testing_ros</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
