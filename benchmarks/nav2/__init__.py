"""Ours beside Nav2's own controllers, in a sourced Nav2 install, on a Gazebo robot in real time."""

import os

os.environ["ROS_DOMAIN_ID"] = "87"  # Nav2's topics are at the root.
