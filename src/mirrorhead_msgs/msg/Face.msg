# One tracked face in one image, before filtering.
uint32 face

# In the camera's body frame (x forward, y left, z up): the point between the eyes, in metres.
float32[3] position
# Standard deviation of its range, as a share of that range.
float32 range_error

# Yaw, pitch and roll in radians; zero for a face that points straight back along the camera's axis.
float32[3] angles
# Standard deviations of yaw and pitch.
float32[2] angle_sd
# Likelihood on a square grid of offsets from that yaw (columns) and pitch (rows), from -120 to
# 120 degrees. Empty where the likelihood is Gaussian.
float32[] likelihood

# What the eyes and the face's appearance say of the gaze, as input to the gaze calibration.
float32[] gaze_cues
# Probability that the eyes are open.
float32 eyes_open

# Pixels: left, top, right and bottom.
float32[4] box
# Pixels: x and y of each of the face mesh's 468 points in turn. Empty where there is no mesh.
float32[] landmarks
