# A Biclops in Gazebo, with the real head's soft limits and run profile.
name: gazebo
backend:
  type: gazebo
pan:  {name: pan,  min_deg: -178, max_deg: 178, max_speed_deg_s: 150, max_acceleration_deg_s2: 300}
tilt: {name: tilt, min_deg: -58,  max_deg: 58,  max_speed_deg_s: 160, max_acceleration_deg_s2: 300}
tilt_axis_height_m: 0.12069
cameras:
  left: {mount: head, position: [0.0, 0.0, 0.048], hfov_deg: 70}
