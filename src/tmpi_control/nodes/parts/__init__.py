"""What nodes are put together from: each joins one ROS interface to the core."""
