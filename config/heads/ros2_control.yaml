# The neck of a robot that runs ros2_control. Copy this file and follow docs/real-head.md.
name: ros2_control
backend:
  type: ros2_control
  controller: /head_controller
  interface: trajectory         # Or forward, for a ForwardCommandController on positions.
  joint_states: /joint_states
  joints: [head_pan_joint, head_tilt_joint]   # All the controller's joints, in its own order.
# Angles are positive to the left and downwards. docs/heads.md shows what to do if yours are not.
pan:  {name: head_pan_joint,  min_deg: -70, max_deg: 70, max_speed_deg_s: 90, max_acceleration_deg_s2: 200}
tilt: {name: head_tilt_joint, min_deg: -30, max_deg: 40, max_speed_deg_s: 90, max_acceleration_deg_s2: 200}
tilt_axis_height_m: 0.20        # Above Mirrorhead's base_link, which is on the pan axis.
cameras:
  left: {mount: head, position: [0.05, 0.0, 0.05], hfov_deg: 70, latency_s: 0.05}
