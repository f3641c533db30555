"""Ours beside Nav2's own controllers, in a sourced Nav2 install, on a Gazebo robot in real time."""
