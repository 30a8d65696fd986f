# One tracked face. It lasts only as long as its track: the id is not an identity.
uint32 face
bool instructor

# REP-155's face frame: origin between the eyes, x out of the face, z towards the scalp.
geometry_msgs/PoseWithCovariance pose

# Unit vector from that origin towards what the person looks at.
geometry_msgs/Vector3 gaze
# Covariance of the gaze's yaw and pitch in rad^2, row-major.
float64[4] gaze_covariance
# Standard deviation of the size of a new look, measured from the camera, as a share of that size.
# It is part of gaze_covariance, and shrinks as the calibration learns.
float32 gain_sd

# Probability that the eyes are open.
float32 eyes_open
