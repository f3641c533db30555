"""What one laser scan shows of the robot's surroundings, in the robot's frame."""

from __future__ import annotations

from math import ceil, cos, inf, isfinite, radians, tau
from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Floats, Mask, Points
from tmpi_control.transforms import Transform
from tmpi_control.vehicle.footprint import Footprint

_LEAST_BLIND_ZONE = 0.17
"""In metres. Drivers understate `range_min`: an LD08 says 0, and is blind below 0.16."""
_LONG_BLIND_ZONE = 0.1
"""One that ends this far beyond the room to be kept can hide a whole obstacle."""
_TOO_THIN_TO_HIDE = 0.02
"""What is too near to measure is the robot itself, if `range_min` ends this near its outline."""
_NARROWEST_OBSTACLE = radians(5)
_AVERAGED_ACROSS, _AVERAGED_ALONG, _MOST_NEIGHBOURS = 0.012, 0.04, 4
"""Returns this near together, in metres across and along the rays, are averaged to lose noise."""
_NEAREST = 1e-3
_LOOKS_THAT_WAY, _UNMASKED = cos(radians(15)), cos(radians(45))
_RAYS_ALL_ROUND = 120
UNPLACED = -1000.0
"""The height that stands for a laser whose mounting is not known."""


class Scan(NamedTuple):
    """The content of a sensor_msgs/LaserScan."""

    ranges: Floats
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float = inf
    time_increment: float = 0.0


class View(NamedTuple):
    """The rays of a scan."""

    origin: complex
    height: float
    directions: Points
    """Unit vectors, in the order of their bearings."""
    delays: Floats
    """Seconds from the scan's stamp to each ray."""
    ranges: Floats
    """Measured along the floor. Infinite where nothing returned."""
    clearances: Floats
    """How far outside the footprint each ray ends; infinite where it measured nothing."""
    hits: Mask
    """The rays that met something other than the robot."""
    sight: tuple[float, float]
    """The ranges between which an obstacle would have returned."""
    presumed: Floats
    """The range at which a ray may hide an obstacle that it cannot measure, or infinity."""
    has_return: bool
    """Whether the laser senses anything other than the robot."""
    looks_ahead: bool
    looks_behind: bool


def view_of(
    scan: Scan, mounting: Transform | None, footprint: Footprint, room: float
) -> View | None:
    """Return what a scan shows, or None if it is of no use. `room` is to be kept clear."""
    range_min, range_max = (
        max(scan.range_min, _NEAREST),
        scan.range_max if scan.range_max > 0 else inf,
    )
    header = scan.angle_min + scan.angle_increment + scan.time_increment + range_min
    if not (len(scan.ranges) and isfinite(header)):
        return None
    numbers = np.arange(len(scan.ranges), dtype=float)
    bearings = scan.angle_min + scan.angle_increment * numbers
    matrix = mounting.matrix if mounting else np.eye(4)
    x_axis, y_axis, _, origin = (1, 1j) @ matrix[:2]
    rays = x_axis * np.cos(bearings) + y_axis * np.sin(bearings)

    # REP 117: minus infinity is too near to measure. Many drivers send 0 or NaN for no return.
    too_near = scan.ranges == -inf
    returned = (scan.ranges >= range_min) & (scan.ranges <= range_max) & (scan.ranges < inf)
    ranges = np.where(returned, scan.ranges, range_min)
    ranges = np.where(returned, _averaged(ranges, returned, scan.angle_increment), ranges)
    clearances = footprint.clearance(origin + ranges * rays)
    hits = returned & (clearances > 0)
    is_near = too_near & (clearances > _TOO_THIN_TO_HIDE)
    # Before the guesses below are added, since they are no sign that the laser works.
    has_return = bool(hits.any() or is_near.any())

    # Where the blind zone is long, as a depth camera's, only a return shows that it is empty.
    hidden, silent = np.maximum(clearances - room, 0), ~(returned | too_near)
    is_near |= wide_runs(
        silent & (hidden > _LONG_BLIND_ZONE), scan.angle_increment, _NARROWEST_OBSTACLE
    )
    presumed = np.where(is_near, range_min - hidden, np.where(silent, range_max, inf))
    sight = max(range_min, _LEAST_BLIND_ZONE), range_max
    if mounting is None:
        nearest = min(ranges[hits].min(initial=inf), presumed.min())
        return _all_round(nearest, footprint, sight) if has_return else None

    directions = np.exp(1j * np.angle(rays))
    is_open = hits | is_near | silent
    # Lasers are often masked where the robot's own body is, which is mostly behind.
    is_unmasked = hits | is_near | (scan.ranges == inf)
    forwards, along_floor = directions.real, np.maximum(np.abs(rays), _NEAREST)
    return View(
        origin,
        float(matrix[2, 3]),
        directions,
        scan.time_increment * numbers,
        np.where(silent, inf, ranges * along_floor),
        np.where(returned, clearances, inf),
        hits,
        sight,
        presumed * along_floor,
        has_return,
        bool((is_open & (forwards > _LOOKS_THAT_WAY)).any()),
        bool(
            (is_open & (forwards < -_LOOKS_THAT_WAY)).any()
            and (is_unmasked & (forwards < -_UNMASKED)).any()
        ),
    )


def _averaged(ranges: Floats, returned: Mask, increment: float) -> Floats:
    """Return each range as the mean of its close neighbours, so that walls do not seem thicker."""
    totals, counts = ranges.copy(), np.ones(len(ranges))
    for step in range(1, _MOST_NEIGHBOURS + 1):
        first, second = ranges[:-step], ranges[step:]
        is_close = returned[:-step] & returned[step:] & (np.abs(first - second) < _AVERAGED_ALONG)
        is_close &= first * abs(step * increment) < _AVERAGED_ACROSS
        for ours, theirs in ((np.s_[:-step], second), (np.s_[step:], first)):
            totals[ours] += theirs * is_close
            counts[ours] += is_close
    means: Floats = totals / counts
    return means


def _all_round(nearest: float, footprint: Footprint, sight: tuple[float, float]) -> View:
    """Return the view of a laser that may face any way: its nearest obstacle is on every side."""
    directions = np.exp(1j * np.linspace(0, tau, _RAYS_ALL_ROUND, endpoint=False))
    ranges = np.full(_RAYS_ALL_ROUND, max(nearest, footprint.radius + _NEAREST))
    delays, hits, none = 0 * ranges, ranges > 0, inf * ranges
    return View(0j, UNPLACED, directions, delays, ranges, none, hits, sight, none, True, True, True)


def wide_runs(rays: Mask, increment: float, angle: float) -> Mask:
    """Return the rays in the midst of a run that spans at least an angle."""
    width = min(ceil(angle / max(abs(increment), 1e-4)), len(rays))
    return np.convolve(rays, np.ones(width), "same") >= width
