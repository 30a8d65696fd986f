# A head that lives in a laptop's screen, below the webcam. base_link is on the desk, under the
# screen's middle, with x towards you. Only the window shows it move.
name: laptop
backend:
  type: virtual
pan:  {name: pan,  min_deg: -178, max_deg: 178, max_speed_deg_s: 150, max_acceleration_deg_s2: 300}
tilt: {name: tilt, min_deg: -58,  max_deg: 58,  max_speed_deg_s: 160, max_acceleration_deg_s2: 300}
tilt_axis_height_m: 0.15
cameras:
  # The lid leans back, so the webcam looks up a little.
  left: {mount: fixed, position: [-0.02, 0.0, 0.22], rpy_deg: [0, -12, 0], hfov_deg: 65}
