"""Robots in MuJoCo and in Gazebo, and a ROS driver for both. None uses the package."""
