"""Finding an obstacle in a laser scan."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from tmpi_control.settings import Settings

_FORWARD_FRAMES = ("", "base_link", "base_footprint", "base_scan", "base_laser")


def sees_obstacle(
    settings: Settings,
    ranges: ArrayLike,
    *,
    angle_min: float,
    angle_increment: float,
    range_min: float,
    frame: str,
) -> bool:
    """Tell whether a return lies in the strip that the robot would sweep before it could stop."""
    distances = np.asarray(ranges, dtype=float)
    bearings = angle_min + angle_increment * np.arange(len(distances))
    reach = settings.robot_radius + settings.stop_distance + settings.speed * settings.max_delay
    # REP 117: minus infinity is too near to measure. Zero and NaN are no return at all.
    distances = np.where(distances == -np.inf, max(range_min, 1e-3), distances)
    real = np.isfinite(distances) & (distances > 0) & (distances >= range_min)
    distances, bearings = distances[real], bearings[real]
    yaw = settings.scan_yaw
    if yaw is None and frame.rpartition("/")[2] not in _FORWARD_FRAMES:
        # Lasers are often mounted turned, as on the TurtleBot4, so "ahead" could be anywhere.
        return bool((distances < reach).any())
    ahead = distances * np.cos(bearings + (yaw or 0.0))
    aside = distances * np.sin(bearings + (yaw or 0.0))
    return bool(((ahead > 0) & (ahead < reach) & (np.abs(aside) < settings.robot_radius)).any())
