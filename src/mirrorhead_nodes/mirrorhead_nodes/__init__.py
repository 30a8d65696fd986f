"""The rclpy nodes of Mirrorhead."""
