# What the robot is doing, stamped with the time of the newest evidence behind it.
string IDLE=idle
string SEARCH=search
string WATCH=watch
string FOLLOW=follow
string DWELL=dwell
string CHECK_BACK=check_back
string MIRROR=mirror
string PERFORM=perform
string BABBLE=babble

std_msgs/Header header
string mode
string state

# While following or dwelling: a target's name, or "elsewhere". While performing: the gesture.
string target
# Where the camera is aimed, in base_link.
geometry_msgs/Point point

# What the evidence in that image justifies acting on, whatever the mode: a target's name,
# "elsewhere" or "robot". Empty while the planner is unsure, or a gesture is under way.
string proposed
geometry_msgs/Point proposed_point

# Looks of the instructor that the planner is sure of. Each is sent once.
ConfirmedLook[] confirmed
