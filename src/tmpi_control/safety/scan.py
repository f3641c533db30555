"""What one laser scan shows of the robot's surroundings."""

from __future__ import annotations

from math import ceil, cos, inf, isfinite, radians, tau
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats, Points
from tmpi_control.safety.footprint import Footprint
from tmpi_control.transforms import Transform

_ALL_ROUND = np.exp(1j * np.linspace(0, tau, 120, endpoint=False))
_LOOKS_THAT_WAY, _UNMASKED = cos(radians(15)), cos(radians(45))
_LONG_BLIND_ZONE = 0.1
"""A blind zone that ends this far beyond the room to be kept can hide a whole obstacle."""
_NARROWEST_OBSTACLE = radians(5)
_NEAREST = 1e-3


class Scan(NamedTuple):
    """The content of a sensor_msgs/LaserScan."""

    ranges: Floats
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float = inf


class View(NamedTuple):
    """Obstacles as the robot sees them, and where the laser looks."""

    points: Points
    looks_ahead: bool = True
    looks_behind: bool = True


def view_of(
    scan: Scan, mounting: Transform | None, footprint: Footprint, room: float
) -> View | None:
    """Return what a scan shows, or None if it has no valid reading. `room` is to be kept clear."""
    ranges, blind = scan.ranges, max(scan.range_min, _NEAREST)
    # REP 117: minus infinity is too near to measure. Many drivers send 0 or NaN for no return.
    ranges = np.where(ranges == -np.inf, _NEAREST, np.where(ranges >= blind, ranges, np.nan))
    is_valid = (ranges <= (scan.range_max or inf)) | (ranges == inf)
    if not (is_valid.any() and isfinite(scan.angle_min + scan.angle_increment + blind)):
        return None
    bearings = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
    x_axis, y_axis, _, origin = (1, 1j) @ (mounting.matrix if mounting else np.eye(4))[:2]
    rays = x_axis * np.cos(bearings) + y_axis * np.sin(bearings)
    # The robot must stop for an obstacle before that vanishes into the blind zone.
    hidden = np.maximum(footprint.clearance(origin + blind * rays) - room, 0)
    no_return = ~np.isfinite(ranges)
    # Where the zone is long, as a depth camera's, only a return from beyond shows that it is empty.
    doubtful = _wide_runs(no_return & (hidden > _LONG_BLIND_ZONE), scan.angle_increment)
    distances = np.where(no_return, blind, np.maximum(ranges, blind)) - hidden
    points = (origin + distances * rays)[doubtful | ~no_return]
    if mounting is None:
        return View(np.abs(points).min() * _ALL_ROUND if len(points) else points)
    forwards = np.cos(np.angle(rays))
    # Lasers are often masked where the robot's own body is, which is mostly behind.
    sees_behind = forwards.min() < -_LOOKS_THAT_WAY and forwards[is_valid].min() < -_UNMASKED
    return View(points, forwards.max() > _LOOKS_THAT_WAY, sees_behind)


def _wide_runs(rays: NDArray[np.bool_], increment: float) -> NDArray[np.bool_]:
    """Return the rays in the midst of a run that is wider than a speckle."""
    width = min(ceil(_NARROWEST_OBSTACLE / max(abs(increment), 1e-4)), len(rays))
    return np.convolve(rays, np.ones(width), "same") >= width
