"""A path through waypoints, and the smooth stretch of it around the robot."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, Line, Pose, clamp, nearest_on_pieces, wrap

MOST_POINTS = 1_000_000
_FURTHEST = 1e8
SPACING = 0.01
_SAME_POINT = 1e-6
_CORNER_ARM = 0.05
_CORNER_ANGLE = 0.9


class Path:
    """Straight pieces between waypoints, addressed by the distance along them."""

    def __init__(self, points: ArrayLike) -> None:
        points = np.asarray(points, dtype=float).reshape(-1, 2)
        if len(points) > MOST_POINTS:
            raise InputError(f"the path has {len(points):,} points; the limit is {MOST_POINTS:,}")
        if not (np.abs(points) < _FURTHEST).all():
            raise InputError("the path has a point that is not a finite distance in metres")
        steps = np.hypot(*np.diff(points, axis=0).T)
        if not (steps > _SAME_POINT).any():
            raise InputError("a path needs at least two different points")
        self.points = points[np.r_[True, steps > _SAME_POINT]]
        self._x, self._y = np.ascontiguousarray(self.points.T)
        self._along = np.r_[0.0, np.cumsum(steps[steps > _SAME_POINT])]
        self.length = float(self._along[-1])

    def at(self, along: Floats | list[float]) -> Floats:
        """Return x and y, on a last axis, at these distances along the path."""
        return np.stack([np.interp(along, self._along, c) for c in (self._x, self._y)], axis=-1)

    def legs(self) -> list[tuple[float, float]]:
        """Return the start and end of each part between corners too sharp to drive through."""
        along = self._along[1:-1]
        here = self.at(along)
        arms = here - self.at(along - _CORNER_ARM), self.at(along + _CORNER_ARM) - here
        arriving, leaving = (np.arctan2(arm[:, 1], arm[:, 0]) for arm in arms)
        bend = np.abs(wrap(leaving - arriving))
        corners: list[int] = []
        for point in np.flatnonzero(bend > _CORNER_ANGLE).tolist():
            if not corners or along[point] - along[corners[-1]] > _CORNER_ARM:
                corners.append(point)
            elif bend[point] > bend[corners[-1]]:
                corners[-1] = point
        legs = list(pairwise([0.0, *along[corners].tolist(), self.length]))
        # A stub at either end, as from a recording's jitter, is too short to drive.
        longest = max(legs, key=lambda leg: leg[1] - leg[0])
        return [leg for leg in legs if leg[1] - leg[0] >= _CORNER_ARM] or [longest]

    def project(self, x: float, y: float) -> tuple[Floats, Floats]:
        """Return how far along the path each piece's nearest point is, and how near it is."""
        seen = np.array([x, y]) - self.points[:-1]
        share, distances = nearest_on_pieces(seen, np.diff(self.points, axis=0))
        return self._along[:-1] + share * np.diff(self._along), distances


@lru_cache
def _smoothing_kernel(width: float) -> Floats:
    """Return a Gaussian corrected so that it rounds kinks without cutting inside even curves."""
    taps = ceil(4 * width / SPACING)
    x = np.arange(-taps, taps + 1) * SPACING / width
    bell = np.exp(-(x**2) / 2)
    kernel = bell * ((bell * x**4).sum() / (bell * x**2).sum() - x**2)
    normalised: Floats = kernel / kernel.sum()
    return normalised


class Stretch:
    """A few metres of one leg, sampled evenly. Its cost does not depend on the path's length."""

    def __init__(
        self, path: Path, leg: tuple[float, float], span: tuple[float, float], smoothing: float
    ) -> None:
        """Sample `span` of the path; past the ends of `leg` it carries straight on."""
        kernel = _smoothing_kernel(smoothing)
        margin = len(kernel) // 2
        along = span[0] + SPACING * np.arange(-margin, ceil((span[1] - span[0]) / SPACING) + margin)
        points = path.at(np.clip(along, *leg))
        arm = min(_CORNER_ARM, (leg[1] - leg[0]) / 2)
        for end, inwards in ((leg[0], 1), (leg[1], -1)):
            # The tangent of the parabola through the last three points.
            tangent = np.dot((-1.5, 2, -0.5), path.at(end + inwards * arm * np.arange(3.0)))
            beyond = np.minimum(inwards * (along - end), 0)
            points += beyond[:, None] * tangent / max(np.hypot(*tangent), _SAME_POINT)
        self.along, self.points = along[margin:-margin], points[margin:-margin]
        self._smooth = np.column_stack([np.convolve(c, kernel, "valid") for c in points.T])
        dx, dy = np.gradient(self._smooth, SPACING, axis=0, edge_order=2).T
        self._heading = np.unwrap(np.arctan2(dy, dx))
        self.curvatures = np.gradient(self._heading, SPACING) / np.maximum(np.hypot(dx, dy), 0.1)

    def _nearest(self, points: Floats, pose: Pose) -> int:
        """Return the first sample that is nearer than its followers: never a later pass."""
        distances = np.hypot(points[:, 0] - pose.x, points[:, 1] - pose.y)
        nearest_so_far = np.minimum.accumulate(distances)
        moving_away = np.flatnonzero(distances > nearest_so_far + _CORNER_ARM)
        return int(distances[: moving_away[0] if len(moving_away) else None].argmin())

    def locate(self, pose: Pose) -> tuple[float, float]:
        """Return the distance along the path, and the offset from it as it was given."""
        sample = min(self._nearest(self.points, pose), len(self.points) - 2)
        (x, y), (dx, dy) = self.points[sample], self.points[sample + 1] - self.points[sample]
        piece = Line(x, y, np.arctan2(dy, dx))
        return float(self.along[sample] + piece.along(pose)), float(piece.errors(pose)[0])

    def errors(self, pose: Pose) -> tuple[float, float]:
        """Return delta and alpha against the smoothed path."""
        sample = self._nearest(self._smooth, pose)
        x, y = self._smooth[sample].tolist()
        tangent = Line(x, y, float(self._heading[sample]))
        delta, alpha = tangent.errors(pose)
        between_samples = clamp(tangent.along(pose), SPACING)
        return delta, wrap(alpha - float(self.curvatures[sample]) * between_samples)

    def curvature(self, pose: Pose, ahead: float) -> float:
        """Return the smoothed path's curvature `ahead` metres on from a pose."""
        along = self.along[self._nearest(self._smooth, pose)] + ahead
        return float(np.interp(along, self.along, self.curvatures))

    def point_at_range(self, pose: Pose, distance: float) -> Floats:
        """Return the first point ahead that is at least `distance` from a pose, or the last."""
        points = self.points[self._nearest(self.points, pose) :]
        far_enough = np.hypot(points[:, 0] - pose.x, points[:, 1] - pose.y) >= distance
        point: Floats = points[far_enough.argmax() if far_enough.any() else -1]
        return point
