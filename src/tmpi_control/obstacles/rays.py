"""A scan in the odometry frame, and what it says of any place there."""

from __future__ import annotations

from enum import IntFlag
from math import inf, nan, tau

import numpy as np

from tmpi_control.geometry import Floats, Indices, Mask, Points, as_points
from tmpi_control.obstacles.scan import View

SAME_SURFACE = 0.03
"""In metres: a return this near to a place is of that place. Lasers have 1 cm of noise."""
_SILENT_RAY_WEIGHT = 0.5
"""Dark and shiny things swallow rays, so no return says less than a return from beyond."""
_SURE_RANGE = 0.9
"""Returns fade out towards `range_max`, so only this share of it is relied on."""


class Timing(IntFlag):
    """When a scan is taken to be from. Where that is in doubt, it is placed in both ways."""

    STAMP = 1
    ARRIVAL = 2
    SURE = STAMP | ARRIVAL


class Rays:
    """Each is placed by the robot's pose at its own time."""

    def __init__(self, view: View, poses: Floats, timing: Timing) -> None:
        self.view, self.poses, self.timing = view, poses, timing
        facing = np.exp(1j * poses[:, 2])
        self._origins, directions = (
            as_points(poses) + view.origin * facing,
            view.directions * facing,
        )
        self.returns: Points = (
            self._origins
            + np.where(view.hits | (view.clearances < inf), view.ranges, nan) * directions
        )
        """Those of the robot itself too. NaN for a ray that measured nothing."""
        hides = view.presumed < inf
        self.presumed: Points = self._origins[hides] + view.presumed[hides] * directions[hides]
        bearings = np.angle(directions)
        order = np.argsort(bearings)
        self._order = np.concatenate([order[-1:], order, order[:1]])
        self._bearings = bearings[self._order]
        self._bearings[[0, -1]] += -tau, tau
        self.spacing = float(np.median(np.diff(self._bearings)))

    def beside(self, places: Points) -> tuple[Indices, Indices, Mask]:
        """Return the ray nearest to each place, the one on its other side, and if it is in view."""
        nearest, sorted_ = np.full(len(places), len(self._origins) // 2), self._bearings
        for _ in range(2):  # The laser moves as it scans, so a bearing depends on the ray.
            bearings = np.angle(places - self._origins[nearest])
            after = np.searchsorted(sorted_, bearings).clip(1, len(sorted_) - 1)
            to_last, to_next = bearings - sorted_[after - 1], sorted_[after] - bearings
            nearest = self._order[after - (to_last < to_next)]
        other = self._order[after - (to_last >= to_next)]
        return nearest, other, np.minimum(to_last, to_next) <= self.spacing

    def distances(self, places: Points, rays: Indices) -> Floats:
        """Return how far each place is from the start of its ray."""
        distances: Floats = np.abs(places - self._origins[rays])
        return distances

    def evidence_of_freedom(
        self, places: Points, rays: Indices, depth: float = SAME_SURFACE
    ) -> Floats:
        """Return how much each ray says, from 0 to 1, that its place and so much more is free."""
        distances, ranges = self.distances(places, rays), self.view.ranges[rays]
        near, far = self.view.sight
        if_silent = _SILENT_RAY_WEIGHT * ((near < distances) & (distances < _SURE_RANGE * far))
        evidence: Floats = np.where(ranges == inf, if_silent, ranges > distances + depth)
        return evidence
