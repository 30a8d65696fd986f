# What the movement seen so far is for. Sent for every state received, with that state's stamp.
std_msgs/Header header

# Posterior over the taught goals. With `unknown` (rest, or any other movement) it sums to 1.
string[] names
float32[] probabilities
float32 unknown

# True while the movement may well be a taught one that has not ended yet.
bool under_way
# The share of the most probable taught movement that has been seen.
float32 progress
# A goal's name in the one message that completes its movement. Empty otherwise.
string recognized

# The PB vector that best explains the movement, and the network in whose PB plane it lies.
float32[] pb
uint32 network

# The goal that is being demonstrated. Empty otherwise.
string teaching
