string name
geometry_msgs/Point position
# Twice the saliency makes a look at this target twice as likely.
float64 saliency 1.0
