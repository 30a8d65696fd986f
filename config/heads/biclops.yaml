# A Biclops on its serial port. Copy this file and follow docs/real-head.md.
name: biclops
backend:
  type: biclops
  port: /dev/ttyUSB0            # A name under /dev/serial/by-id/ survives replugging.
  config: BiclopsDefault.cfg    # The file that came with your head, relative to this one.
  # baud: 115200                # Ten times the update rate, if the cable and adapter can take it.
  # counts_per_revolution: 20000  # Once confirmed; homing then skips the end stops.
# Angles are positive to the left and downwards. `mirrorhead head check` tests the signs.
pan:  {name: pan,  sign: -1, min_deg: -120, max_deg: 120, max_speed_deg_s: 150, max_acceleration_deg_s2: 300}
tilt: {name: tilt, sign: -1, min_deg: -40,  max_deg: 40,  max_speed_deg_s: 150, max_acceleration_deg_s2: 300}
tilt_axis_height_m: 0.12069
cameras:
  left: {mount: head, position: [0.0, 0.0, 0.048], hfov_deg: 70, latency_s: 0.05}
