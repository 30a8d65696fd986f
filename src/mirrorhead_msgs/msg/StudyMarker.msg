# One event of a study, stamped with the ROS time at which it happened.
std_msgs/Header header

# study_start, study_end, trial_start, trial_end, recognized, look, override, refused, pause,
# resume or note.
string event
string participant
# Trials count from 1. Between trials the number is 0 and the condition is empty.
string condition
uint32 trial

# The trial's cue, the person's look that was recognised, or what the robot was sent to.
string target
geometry_msgs/Point point
float64 dwell_s
# The policy at a trial's start, the cause of an end or a refusal, or a note's text.
string detail
