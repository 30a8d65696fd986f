"""The maze experiment of Shon et al., on generated mazes and on Moving AI maps."""
