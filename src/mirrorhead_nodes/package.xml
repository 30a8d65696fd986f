<?xml version="1.0"?>
<package format="3">
  <name>mirrorhead_nodes</name>
  <version>0.1.0</version>
  <description>The rclpy nodes of Mirrorhead.</description>
  <maintainer email="maintainers@mirrorhead.invalid">The Mirrorhead maintainers</maintainer>
  <license>Apache-2.0</license>

  <member_of_group>rosidl_interface_packages:builtin_interfaces</member_of_group>
  <member_of_group>rosidl_interface_packages:diagnostic_msgs</member_of_group>
  <member_of_group>rosidl_interface_packages:geometry_msgs</member_of_group>
  <member_of_group>rosidl_interface_packages:mirrorhead</member_of_group>
  <member_of_group>rosidl_interface_packages:mirrorhead_msgs</member_of_group>
  <member_of_group>rosidl_interface_packages:rcl_interfaces</member_of_group>
  <member_of_group>rosidl_interface_packages:rclpy</member_of_group>
  <member_of_group>rosidl_interface_packages:rmw_fastrtps_cpp</member_of_group>
  <member_of_group>rosidl_interface_packages:sensor_msgs</member_of_group>
  <member_of_group>rosidl_interface_packages:std_msgs</member_of_group>
  <member_of_group>rosidl_interface_packages:std_srvs</member_of_group>
  <member_of_group>rosidl_interface_packages:trajectory_msgs</member_of_group>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>
  <test_depend>domain_coordinator</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
