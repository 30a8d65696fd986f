string name
uint32 demonstrations
float32 duration_s

# The PB vector of the usual way to this goal, and the network in whose PB plane it lies.
float32[] pb
uint32 network

# Why the head cannot perform it as it was shown. Empty if it can.
string[] warnings
