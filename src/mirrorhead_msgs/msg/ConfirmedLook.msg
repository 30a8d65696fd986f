# From start to end, in image time, this face rested on this point of base_link.
uint32 face
geometry_msgs/Point point
builtin_interfaces/Time start
builtin_interfaces/Time end
float32 probability
