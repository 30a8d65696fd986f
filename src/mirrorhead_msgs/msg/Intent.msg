# Posterior over what the instructor means: the scene's targets, then "robot" and "elsewhere".
std_msgs/Header header
string[] names
float32[] probabilities
