# Every face in one image, under that image's header. Sent also when empty.
std_msgs/Header header
Face[] faces
