"""A path through waypoints."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, nearest_on_pieces, wrap

MOST_POINTS = 1_000_000
_FURTHEST = 1e8
SPACING = 0.01
SAME_POINT = 1e-6
CORNER_ARM = 0.05
_CORNER_ANGLE = 0.9
_MOST_UNTANGLINGS = 20


class Path:
    """Straight pieces between waypoints, addressed by the distance along them."""

    def __init__(self, points: ArrayLike) -> None:
        points = np.asarray(points, dtype=float).reshape(-1, 2)
        if len(points) > MOST_POINTS:
            raise InputError(f"the path has {len(points):,} points; the limit is {MOST_POINTS:,}")
        if not (np.abs(points) < _FURTHEST).all():
            raise InputError("the path has a point that is not a finite distance in metres")
        steps = np.hypot(*np.diff(points, axis=0).T)
        if not (steps > SAME_POINT).any():
            raise InputError("a path needs at least two different points")
        self.points = points[np.r_[True, steps > SAME_POINT]]
        self._x, self._y = np.ascontiguousarray(self.points.T)
        self._along = np.r_[0.0, np.cumsum(steps[steps > SAME_POINT])]
        self.length = float(self._along[-1])

    def at(self, along: Floats | list[float]) -> Floats:
        """Return x and y, on a last axis, at these distances along the path."""
        return np.stack([np.interp(along, self._along, c) for c in (self._x, self._y)], axis=-1)

    def untangled(self) -> Path:
        """Return the path less the jitter that a recording has wherever the robot stood."""
        points = self.points
        for _ in range(_MOST_UNTANGLINGS):
            steps = np.diff(points, axis=0)
            short = np.hypot(*steps.T) < CORNER_ARM
            reverses = ((steps[1:] * steps[:-1]).sum(axis=1) < 0) & short[1:] & short[:-1]
            # One reversal alone is a real one.
            jitters = reverses & (np.convolve(np.pad(reverses, 1), np.ones(5))[3:-3] > 1)
            if not jitters.any():
                break
            points = points[np.r_[True, ~jitters, True]]
        is_left = np.abs(np.diff(points, axis=0)).max() > SAME_POINT
        return Path(points) if is_left and len(points) < len(self.points) else self

    def legs(self) -> list[tuple[float, float]]:
        """Return the start and end of each part between corners too sharp to drive through."""
        along = self._along[1:-1]
        here = self.at(along)
        arms = here - self.at(along - CORNER_ARM), self.at(along + CORNER_ARM) - here
        arriving, leaving = (np.arctan2(arm[:, 1], arm[:, 0]) for arm in arms)
        bend = np.abs(wrap(leaving - arriving))
        corners: list[int] = []
        for point in np.flatnonzero(bend > _CORNER_ANGLE).tolist():
            if not corners or along[point] - along[corners[-1]] > CORNER_ARM:
                corners.append(point)
            elif bend[point] > bend[corners[-1]]:
                corners[-1] = point
        legs = list(pairwise([0.0, *along[corners].tolist(), self.length]))
        # A stub at either end, as from a recording's jitter, is too short to drive.
        longest = max(legs, key=lambda leg: leg[1] - leg[0])
        return [leg for leg in legs if leg[1] - leg[0] >= CORNER_ARM] or [longest]

    def project(self, x: float, y: float) -> tuple[Floats, Floats]:
        """Return how far along the path each piece's nearest point is, and how near it is."""
        seen = np.array([x, y]) - self.points[:-1]
        share, distances = nearest_on_pieces(seen, np.diff(self.points, axis=0))
        return self._along[:-1] + share * np.diff(self._along), distances
