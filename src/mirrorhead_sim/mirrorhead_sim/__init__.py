"""A Biclops head and a person in Gazebo."""
