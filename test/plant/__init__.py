"""Robots in MuJoCo and in Gazebo, and a ROS driver for both. They share no code with the package."""
