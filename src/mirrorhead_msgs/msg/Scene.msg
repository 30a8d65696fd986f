# What can be looked at, in base_link.
std_msgs/Header header
SceneTarget[] targets

# Horizontal planes, on which a look at no listed target can land.
string[] surface_names
float64[] surface_heights
