# Every face in one image, in base_link, stamped with that image's time. Sent also when empty.
std_msgs/Header header
HeadPose[] poses

# Whose gaze calibration is in use; empty for a person without a name.
string instructor_name
