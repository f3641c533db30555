"""What three columns without a header hold: x, y and yaw, or something that only looks so."""

from __future__ import annotations

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, wrap
from tmpi_control.paths.path import spaced_out
from tmpi_control.paths.reading.columns import POINTER
from tmpi_control.paths.reading.geodetic import refuse_apparent_degrees

_SHORTEST_STEP = 0.05
"""Over less, a recording's noise decides the direction."""
_MOST_ERROR, _MOST_ERROR_IF_COUNTING, _NOISE = 0.1, 0.02, 0.005
"""Mean angles between the supposed yaws and the way, in radians."""


def third_is_yaw(first: Floats, second: Floats, third: Floats) -> bool:
    """Tell a yaw from a constant filler, or raise InputError if x and y may be other columns."""
    if _points_along_the_way(first, second, third):
        return True
    may_be_time = (np.diff(first) >= 0).all()
    if not may_be_time and np.ptp(second) and not np.ptp(third):
        return False
    for pair in ((first, second), (second, third)):  # Before an altitude, or after a time.
        refuse_apparent_degrees(np.column_stack(pair))
    raise InputError(
        "it has no header, and its third column is not the heading along the first two, so they "
        f"may not be x and y: {POINTER}, such as 1,2 or 1,2,3; 1,3 for x, height, y; or 2,3 after "
        "a time or an index"
    )


def _points_along_the_way(x: Floats, y: Floats, yaws: Floats) -> bool:
    kept = spaced_out(np.column_stack([x, y]), _SHORTEST_STEP)
    if len(kept) < 2:
        return False
    steps = np.diff(x[kept]) + 1j * np.diff(y[kept])
    lengths, directions = np.abs(steps), np.angle(steps)
    leaving, arriving = yaws[kept][:-1], yaws[kept][1:]
    halfway = leaving + wrap(arriving - leaving) / 2
    errors = np.min([_off_axis(yaw - directions) for yaw in (leaving, halfway, arriving)], axis=0)
    error, turning = np.average(errors, weights=lengths), _spread(yaws[kept])
    counts = np.allclose(np.diff(x), x[1] - x[0])
    # Beside a level height, any small y is near the direction. But only a yaw turns with the way.
    return bool(
        error <= min(_MOST_ERROR_IF_COUNTING if counts else _MOST_ERROR, turning / 2 + _NOISE)
        and _spread(directions) >= turning / 2 - _NOISE
    )


def _off_axis(angles: Floats) -> Floats:
    """Return how far angles are from zero or a half turn, as the robot may reverse."""
    off: Floats = np.abs(wrap(2 * angles)) / 2
    return off


def _spread(angles: Floats) -> float:
    """Return the angles' mean distance from their common axis."""
    return float(_off_axis(angles - np.angle(np.exp(2j * angles).sum()) / 2).mean())
