"""The speed limits of a path's waypoints, in m/s. NaN is a waypoint without one."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats


def limits_between(along: Floats, places: Floats, speeds: Floats) -> Floats:
    """Return the limit at these distances, given that at each place; infinite where none holds.

    A limit changes linearly to the next waypoint's, or else holds up to that waypoint.
    """
    last = len(places) - 1
    behind = np.clip(np.searchsorted(places, along, "right") - 1, 0, last)
    ahead = np.minimum(behind + 1, last)
    shares = np.clip((along - places[behind]) / (places[ahead] - places[behind] + 1e-12), 0, 1)
    limits = speeds[behind] + shares * np.nan_to_num(speeds[ahead] - speeds[behind])
    return np.where(np.isnan(limits), np.inf, limits)


def lowest_of_groups(speeds: Floats | None, starts: NDArray[np.intp]) -> Floats | None:
    """Return one limit for each run of waypoints that becomes one, so that none is lost."""
    return None if speeds is None else np.fmin.reduceat(speeds, starts)
