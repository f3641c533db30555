"""A path made ready to drive: cleaned, cut into legs at its corners, and repeated for each lap."""

from __future__ import annotations

from bisect import bisect_right
from cmath import phase
from math import ceil, dist, inf
from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Floats, Pose, as_points, wrap
from tmpi_control.paths.cleaning import cleaned
from tmpi_control.paths.closing import closed
from tmpi_control.paths.corners import CORNER_ANGLE, CORNER_ARM, bends, sharpest
from tmpi_control.paths.path import SAME_POINT, Path

BEHIND = 0.1
"""How far back along the path the robot is looked for."""
OUTLINE_POINTS = 50
_DETOUR_PER_SKIP = 0.15
"""To rejoin, a metre less to skip or to repeat is worth this much further to the path."""
_MOST_COMPARED = 20_000
_ALIKE, _SAME_END = 0.05, 0.01


class Leg(NamedTuple):
    """A part of a route that is driven without a stop."""

    start: float
    end: float
    backwards: bool = False


class Route:
    """Distances along it count on from lap to lap."""

    def __init__(self, given: Path, tolerance: float = 0.0, laps: int = 1) -> None:
        self.given, self.laps, self.tolerance = given, laps, tolerance
        self.lap = closed(cleaned(given, tolerance)) if laps > 1 else cleaned(given, tolerance)
        self.length = laps * self.lap.length
        self.end: tuple[float, float] = tuple(self.lap.points[-1].tolist())
        self.outline = self.lap.at(np.linspace(0, self.lap.length, OUTLINE_POINTS))
        self.corners = self._find_corners()

    def at(self, along: Floats | list[float]) -> Floats:
        """Return x and y, on a last axis, at these distances."""
        return self.lap.at(self._within_lap(along))

    def speed_limits(self, along: Floats) -> Floats:
        """Return the highest speed, in m/s, that the waypoints allow at these distances."""
        return self.lap.speed_limits(self._within_lap(along))

    def _within_lap(self, along: Floats | list[float]) -> Floats:
        return np.mod(along, self.lap.length) if self.laps > 1 else np.asarray(along)

    def _reversed_share(self, start: Floats, way: float) -> Floats:
        lap, ends = self.lap, np.array([start, start + way])
        laps, within = np.divmod(ends, lap.length) if self.laps > 1 else (0, ends)
        before, after = laps * lap.reversed_way(lap.along[-1:]) + lap.reversed_way(within)
        shares: Floats = (after - before) / way
        return shares

    def _find_corners(self) -> list[float]:
        """Return where in a lap the robot must stop: at sharp turns, and to change direction."""
        along = self.lap.along[:-1] if self.laps > 1 else self.lap.along[1:-1]
        sharpness = bends(self.at, along, CORNER_ARM)[0]
        if self.lap.backwards.any():
            before, after = (
                self._reversed_share(along - way, CORNER_ARM) for way in (CORNER_ARM, 0)
            )
            sharpness = np.maximum(
                sharpness, 2 * np.abs(after - before) * (np.abs(after - before) > 0.9)
            )
        corners: list[float] = along[sharpest(along, sharpness > CORNER_ANGLE, sharpness)].tolist()
        return corners

    def _corner(self, number: int) -> float:
        """Return a corner of any lap, by its count from the start; beyond them are the ends."""
        if not 0 <= number < self.laps * len(self.corners):
            return 0.0 if number < 0 else self.length
        laps, within = divmod(number, len(self.corners))
        return laps * self.lap.length + self.corners[within]

    def leg_from(self, along: float) -> Leg | None:
        """Return the leg that goes on from here, if any. A stub is too short to drive."""
        if not self.length:
            return None
        laps, within = divmod(max(along, 0.0) + SAME_POINT, self.lap.length)
        number = int(laps) * len(self.corners) + bisect_right(self.corners, within)
        while along < self.length - SAME_POINT and number <= self.laps * len(self.corners):
            start, end = self._corner(number - 1), self._corner(number)
            if end - start >= CORNER_ARM:
                return Leg(
                    start, end, bool(self._reversed_share(np.array(start), end - start) > 0.5)
                )
            number += 1
        return None

    def is_outlined_by(self, outline: Floats, frame: str) -> bool:
        """Tell whether another route's `outline` is that of this one, give or take a little."""
        return frame == self.lap.frame and bool(
            np.hypot(*(self.outline - outline).T).max() < _ALIKE
        )

    def resembles(self, other: Route) -> bool:
        """Tell whether the other is this one, sent again."""
        return self.laps == other.laps and self.is_outlined_by(other.outline, other.lap.frame)

    def ends_as(self, other: Route) -> bool:
        """Tell whether the other has the very same last pose."""
        ours, theirs = self.lap.final_yaw, other.lap.final_yaw
        same_yaw = (
            ours == theirs
            if ours is None or theirs is None
            else abs(wrap(ours - theirs)) < _SAME_END
        )
        return (
            same_yaw and dist(self.end, other.end) < _SAME_END and self.lap.frame == other.lap.frame
        )

    @property
    def is_rough(self) -> bool:
        """Whether the path had to be cleaned."""
        return self.laps == 1 and self.lap is not self.given

    def strays_from(self, other: Route, way: float) -> float:
        """Return how far this one is at most from the other's last `way`, at the same way to go."""
        if abs(self.length - way) > 2 * BEHIND:
            return inf
        to_go = np.linspace(
            0, min(way, self.length), min(ceil(abs(way) / CORNER_ARM) + 1, _MOST_COMPARED)
        )
        ours, theirs = (route.at(route.length - to_go) for route in (self, other))
        return float(np.hypot(*(ours - theirs).T).max())

    def way_at(self, pose: Pose, former: float | None, max_offset: float) -> Pose:
        """Return the point at which a robot would join, with the direction from there on."""
        along = self.joining_point(pose, former, max_offset)[0]
        here, ahead = as_points(self.at([along, along + BEHIND]))
        return Pose(here.real, here.imag, phase(ahead - here))

    def joining_point(
        self, pose: Pose, former: float | None, max_offset: float
    ) -> tuple[float, float]:
        """Return where a robot joins, that may have come some way before, and how far off it is."""
        return (
            self._first_pass(pose, max_offset) if former is None else self._pass_near(pose, former)
        )

    def _first_pass(self, pose: Pose, max_offset: float) -> tuple[float, float]:
        """Return where the first pass by the robot is nearest, and how far away the route is."""
        along, distances = self.lap.project(pose.x, pose.y)
        # Near its start, a path that comes back there must still be driven whole.
        start = distances[: 2 if len(distances) > 1 else 1].min()
        reach = max(start * (start <= max_offset), distances.min())
        first = int((distances <= reach + BEHIND).argmax())
        passed = distances[first:] > np.minimum.accumulate(distances[first:]) + BEHIND / 2
        last = first + int(passed.argmax()) if passed.any() else len(distances)
        return float(along[first + distances[first:last].argmin()]), float(distances.min())

    def _pass_near(self, pose: Pose, former: float) -> tuple[float, float]:
        """Return where to rejoin for a robot that had come this far, and how far away that is."""
        along, distances = self.lap.project(pose.x, pose.y)
        if self.laps > 1:
            laps = np.clip(np.round((former - along) / self.lap.length), 0, self.laps - 1)
            along = along + laps * self.lap.length
        # Only where the route is nearer than just before and after, lest the robot lag behind.
        padded = np.pad(distances, 1, constant_values=np.inf)
        is_pass = distances <= np.minimum(padded[:-2], padded[2:])
        best = np.where(
            is_pass, distances + _DETOUR_PER_SKIP * np.abs(along - former), np.inf
        ).argmin()
        return float(along[best]), float(distances[best])
