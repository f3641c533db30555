"""The smooth stretch of a path around the robot."""

from __future__ import annotations

from functools import lru_cache
from math import ceil

import numpy as np

from tmpi_control.geometry import Floats, Number, Points, Pose, as_points
from tmpi_control.paths.corners import CORNER_ARM
from tmpi_control.paths.lesson import Lesson
from tmpi_control.paths.path import SAME_POINT, SPACING
from tmpi_control.paths.route import Leg, Route

# Smoothing goes by the distance driven in these times, since shorter wiggles cannot be followed.
_PLACE_SMOOTHING_S, _PLACE_SMOOTHING_RANGE = 0.05, (0.015, 0.05)
_SHAPE_SMOOTHING_S, _SHAPE_SMOOTHING_RANGE = 0.25, (0.05, 0.5)
_EXPONENTIAL_MEAN = list(zip(*np.polynomial.laguerre.laggauss(2), strict=True))
OVERHANGS_SEEN = 3.5
"""How many overhangs `Stretch.yaw` looks along the path."""


@lru_cache
def _smoothing_kernel(width: float) -> Floats:
    """Return a Gaussian corrected so that it rounds kinks without cutting inside even curves."""
    taps = ceil(4 * width / SPACING)
    x = np.arange(-taps, taps + 1) * SPACING / width
    bell = np.exp(-(x**2) / 2)
    kernel = bell * ((bell * x**4).sum() / (bell * x**2).sum() - x**2)
    normalised: Floats = kernel / kernel.sum()
    return normalised


def _sampled(route: Route, leg: Leg, along: Floats) -> Points:
    """Return the leg's points at these distances; past its ends it carries straight on."""
    points = route.at(np.clip(along, leg.start, leg.end))
    arm = min(CORNER_ARM, (leg.end - leg.start) / 2)
    for end, inwards in ((leg.start, 1), (leg.end, -1)):
        # The tangent of the parabola through the last three points.
        tangent = np.dot((-1.5, 2, -0.5), route.at(end + inwards * arm * np.arange(3.0)))
        beyond = np.minimum(inwards * (along - end), 0)
        points += beyond[:, None] * tangent / max(np.hypot(*tangent), SAME_POINT)
    return as_points(points)


class Stretch:
    """A few metres of one leg, sampled evenly. Its cost does not depend on the path's length."""

    def __init__(
        self,
        route: Route,
        leg: Leg,
        span: tuple[float, float],
        speed: float,
        lesson: Lesson | None = None,
    ) -> None:
        """Sample `span` of the route, smoothed for driving at `speed`."""
        fine, coarse = (
            _smoothing_kernel(float(np.clip(seconds * speed, *limits)))
            for seconds, limits in (
                (_PLACE_SMOOTHING_S, _PLACE_SMOOTHING_RANGE),
                (_SHAPE_SMOOTHING_S, _SHAPE_SMOOTHING_RANGE),
            )
        )
        margin = len(coarse) // 2
        first, last = (ceil(end / SPACING) for end in span)
        along = SPACING * np.arange(first - margin, last + margin, dtype=float)
        points = _sampled(route, leg, along)
        self.end = leg.end
        self.along, self._given = along[margin:-margin], points[margin:-margin]
        self._shifts = np.zeros(len(self.along))
        self.speed_shares = lesson.speed_shares(self.along) if lesson else 1.0
        self._speed_limits = route.speed_limits(np.clip(self.along, leg.start, leg.end))
        if lesson:
            lefts = np.convolve(lesson.shifts(along), coarse, "same")
            points = points + lefts * 1j * np.exp(1j * np.angle(np.gradient(points)))
            self._shifts = lefts[margin:-margin]
        self._places = np.convolve(points, fine, "same")[margin:-margin]
        tangents = np.gradient(np.convolve(points, coarse, "valid"), SPACING, edge_order=2)
        self._headings = np.unwrap(np.angle(tangents))
        self.curvatures = np.gradient(self._headings, SPACING) / np.maximum(np.abs(tangents), 0.1)

    def covers(self, first: float, last: float) -> bool:
        """Tell whether the stretch reaches from one distance along the route to the other."""
        return bool(self.along[0] <= first and last <= self.along[-1])

    def waypoint_limit(self, gain: float) -> Floats:
        """Return the drive's rate at each sample that gives the real speed its waypoints allow."""
        return self._speed_limits / gain

    def place(self, along: Floats) -> Points:
        """Return the points, with only the finest wiggles smoothed away."""
        places: Points = np.interp(along, self.along, self._places)
        return places

    def shift(self, along: float) -> float:
        """Return how far to the left of the route the places lie."""
        return float(np.interp(along, self.along, self._shifts))

    def heading(self, along: Number) -> Number:
        """Return the smoothed direction, which does not wrap within the stretch."""
        headings: Number = np.interp(along, self.along, self._headings)
        return headings

    def yaw(self, along: Number, overhang: float) -> Number:
        """Return the yaw of a robot that keeps a point this far ahead of its axle on the path.

        That is the heading averaged over the way behind, like a trailer's, or else the way ahead.
        """
        return sum(  # type: ignore[return-value]
            weight * self.heading(along - node * overhang) for node, weight in _EXPONENTIAL_MEAN
        )

    def curvature(self, along: Number) -> Number:
        """Return the smoothed curvature."""
        curvatures: Number = np.interp(along, self.along, self.curvatures)
        return curvatures

    def _nearest(self, pose: Pose, start: float) -> tuple[int, Floats]:
        """Return the first sample from `start` on that is nearer than its followers.

        That is never a later pass. The distances from the pose are returned too, from there on.
        """
        first = min(int(np.searchsorted(self.along, start)), len(self.along) - 2)
        distances = np.abs(self._given[first:-1] - complex(pose.x, pose.y))
        moving_away = np.flatnonzero(distances > np.minimum.accumulate(distances) + CORNER_ARM)
        nearest = int(distances[: moving_away[0] if len(moving_away) else None].argmin())
        return first + nearest, distances[nearest:]

    def locate(self, pose: Pose, start: float) -> tuple[float, float]:
        """Return the distance along the path, and the offset to the left of it as it was given."""
        sample = self._nearest(pose, start)[0]
        point, following = self._given[sample : sample + 2].tolist()
        seen = (complex(pose.x, pose.y) - point) * np.exp(-1j * np.angle(following - point))
        return float(self.along[sample] + seen.real), float(seen.imag)

    def point_at_range(self, pose: Pose, start: float, distance: float) -> complex:
        """Return the first point ahead that is at least `distance` from a pose, or the last."""
        sample, distances = self._nearest(pose, start)
        rising = np.maximum.accumulate(distances)
        return complex(np.interp(distance, rising, self._given[sample:-1]))
