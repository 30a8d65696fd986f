# Two Dynamixel X-series servos. Copy this file and follow docs/real-head.md.
name: dynamixel
backend:
  type: dynamixel
  port: /dev/ttyUSB0            # A name under /dev/serial/by-id/ survives replugging.
  baud: 57600
  pan_id: 1
  tilt_id: 2
# Angles are positive to the left and downwards. `mirrorhead head check` tests the signs.
# offset_deg is the joint's angle with the servo at the middle of its turn (count 2048).
pan:  {name: pan,  sign: 1, offset_deg: 0, min_deg: -90, max_deg: 90, max_speed_deg_s: 150, max_acceleration_deg_s2: 300}
tilt: {name: tilt, sign: 1, offset_deg: 0, min_deg: -40, max_deg: 40, max_speed_deg_s: 150, max_acceleration_deg_s2: 300}
tilt_axis_height_m: 0.10
cameras:
  left: {mount: head, position: [0.0, 0.0, 0.045], hfov_deg: 70, latency_s: 0.05}
