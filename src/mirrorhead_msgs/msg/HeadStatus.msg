# What the head is doing. Transient local; sent on every change.
std_msgs/Header header

uint8 DISCONNECTED=0  # The driver keeps trying to connect.
uint8 NEEDS_HOMING=1  # The angles are unknown until the head/home action has run.
uint8 HOMING=2
uint8 READY=3         # The only state in which commands are obeyed.
uint8 STOPPED=4       # Latched, also across restarts, until head/resume is called.
uint8 FAULT=5         # Latched until head/resume is called.
uint8 state

# The state in words, with the cause and what to do.
string detail

bool moving
# A look_at goal or parking has the head, and head/command is ignored meanwhile.
bool overridden
# No real head moves. A real one babbles only on request.
bool simulated
