"""The Mirrorhead graph, its launch files and its configuration."""
