"""A laser with 360 rays, in a world with one wall."""

import numpy as np


def ranges_to_wall(wall_x, pose, mounting):
    """Take the mounting as x, y, roll and yaw on the robot, with a roll of 0 or pi."""
    (x, _, yaw), (ahead, left, roll, turned) = pose, mounting
    gap = wall_x - (x + ahead * np.cos(yaw) - left * np.sin(yaw))
    ranges = gap / (np.cos(yaw + turned + np.cos(roll) * np.radians(np.arange(360))) + 1e-12)
    return np.where((ranges > 0) & (ranges < 12), ranges, np.inf)
