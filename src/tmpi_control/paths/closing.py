"""Making a loop of a path that ends near its start."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import as_points, as_rows
from tmpi_control.paths.path import SAME_POINT, Path
from tmpi_control.paths.speed_limits import lowest_of_groups

_WIDEST_GAP = 0.3
_SHORTEST_LOOP = 3 * _WIDEST_GAP
_CLOSING_WAY = 2.0
_LAST_WAY = 0.1
"""The direction at the end is that of this much of the path."""


def closed(path: Path) -> Path:
    """Return a path that nearly ends where it began as one that does, or raise InputError."""
    first, gap = path.points[0], path.gap
    if gap > _WIDEST_GAP or path.length < _SHORTEST_LOOP:
        raise InputError(
            f"'laps' needs a closed path, but this one is {path.length:.2f} m long, and ends "
            f"{gap:.2f} m from its start"
        )
    along, distances = path.project(*first)
    near_the_end = along > path.length - min(2 * _WIDEST_GAP, path.length / 3)
    nearest = along[np.where(near_the_end, distances, np.inf).argmin()]
    count = int(np.searchsorted(path.along, nearest - SAME_POINT))
    before, end = as_points(path.at([nearest - _LAST_WAY, nearest]))
    direction = (end - before) / max(abs(end - before), SAME_POINT)
    # The end is carried straight on to the start, and what is left sideways is spread out.
    sideways = 1j * direction * ((complex(*first) - end) / direction).imag
    way = min(_CLOSING_WAY, path.length / 2)
    shares = np.clip(1 + (path.along[:count] - nearest) / way, 0, 1)
    shifts = shares**2 * (3 - 2 * shares) * sideways
    points = path.points[:count] + as_rows(shifts)
    speeds = lowest_of_groups(path.speeds, np.arange(count + 1))
    points = np.vstack([points, first])
    return replace(path, points=points, backwards=path.backwards[:count], speeds=speeds)
