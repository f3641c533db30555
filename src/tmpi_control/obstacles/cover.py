"""Telling a covered laser from one in open space, whose scans are alike, by how its returns end."""

from __future__ import annotations

from math import inf, radians

import numpy as np

from tmpi_control.obstacles.rays import Rays
from tmpi_control.obstacles.scan import wide_runs

_COMPARED_OVER_S = 0.5
_NARROWEST_COVER = radians(30)
_TOO_WIDE_TO_LEAVE = 1.5
"""In metres. No more surface than this can move out of sight in the time that is compared."""
_TOO_FEW_RAYS = 2
"""A thing that no more rays met may have slipped between them."""
_FADES_BEYOND, _RECEDED = 2.0, 0.01
"""In metres. A surface that is left behind may fade well before `range_max`."""
_COVERED_AFTER_S = 0.35


class CoverDetector:
    """Holds each scan of one laser against one that it trusted a moment ago."""

    def __init__(self) -> None:
        self._trusted: Rays | None = None
        self._age, self._dark_for = inf, 0.0

    @property
    def is_covered(self) -> bool:
        """Whether the scans have been dark for longer than a dropout lasts."""
        return self._dark_for > _COVERED_AFTER_S

    def trusts(self, rays: Rays, period: float) -> bool:
        """Take the next scan, and tell whether its rays without a return mean open space."""
        if self._trusted and _has_gone_dark(self._trusted, rays):
            self._dark_for += period
            return False
        self._age, self._dark_for = self._age + period, 0.0
        if self._age >= _COMPARED_OVER_S or not rays.view.has_return:
            self._trusted, self._age = rays, 0.0 if rays.view.has_return else inf
        return True


def _has_gone_dark(before: Rays, now: Rays) -> bool:
    is_dark = wide_runs(now.view.ranges == inf, now.spacing, _NARROWEST_COVER)
    if not is_dark.any():
        return False
    places, ranges = before.returns[before.view.hits], before.view.ranges[before.view.hits]
    rays, _, is_in_view = now.beside(places)
    has_faded = now.distances(places, rays) > np.maximum(ranges + _RECEDED, _FADES_BEYOND)
    is_lost = is_in_view & is_dark[rays] & (now.evidence_of_freedom(places, rays) > 0) & ~has_faded
    if not now.view.has_return:
        return bool(is_lost.sum() > _TOO_FEW_RAYS)
    return bool(ranges[is_lost].sum() * before.spacing > _TOO_WIDE_TO_LEAVE)
