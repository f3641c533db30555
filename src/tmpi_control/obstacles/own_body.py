"""Telling the returns of a robot's own masts and bumpers from those of obstacles."""

from __future__ import annotations

import numpy as np

from tmpi_control.obstacles.rays import SAME_SURFACE
from tmpi_control.obstacles.scan import View

_WEIGHT = 0.05
"""That of each scan in a ray's running mean."""


class OwnBody:
    """Noise puts some of them outside the footprint, so each ray is judged by its mean."""

    def __init__(self) -> None:
        self._clearances = np.empty(0)

    def taken_out_of(self, view: View) -> View:
        """Return a view of one laser in which the robot's own parts are no hits."""
        latest = view.clearances.clip(-SAME_SURFACE, SAME_SURFACE)
        if len(latest) != len(self._clearances):
            self._clearances = latest
        # A ray that fails says nothing of where it ends.
        self._clearances += _WEIGHT * (latest - self._clearances) * (view.ranges < np.inf)
        is_own = (self._clearances < 0) & (view.clearances < SAME_SURFACE)
        return view._replace(hits=view.hits & ~is_own)
