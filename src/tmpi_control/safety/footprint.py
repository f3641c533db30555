"""The robot's outline, and how far it can go before that meets a point."""

from __future__ import annotations

from math import ceil, hypot, inf, tau

import numpy as np

from tmpi_control.geometry import Command, Floats, Points, chord_ratio
from tmpi_control.settings import Settings

_RESOLUTION = 0.01
_MOST_STEPS = 150
_GRAZING = 1e-6
_ALONG_AN_EDGE = np.linspace(0, 1, 12, endpoint=False)
_ALL_BUT_STRAIGHT = 1e-6


class Footprint:
    """A disc about the odometry's child frame, or a rectangle if its front or rear is given."""

    def __init__(self, settings: Settings) -> None:
        radius, front, rear = settings.robot_radius, settings.robot_front, settings.robot_rear
        self._is_round = front is None and rear is None
        self.side, self._front, self._rear = radius, front or radius, rear or radius
        self.radius = radius if self._is_round else hypot(radius, max(self._front, self._rear))
        """Of the circle that holds it all."""
        self._outline = self._points_on_outline()

    def _points_on_outline(self) -> Points:
        if self._is_round:
            quarters = np.arange(4)[:, None] + _ALONG_AN_EDGE
            return np.ravel(self.side * np.exp(0.25j * tau * quarters))
        lengthwise = np.array([self._front, self._front, -self._rear, -self._rear])
        corners = (lengthwise + 1j * self.side * np.array([-1, 1, 1, -1]))[:, None]
        return np.ravel(corners + (np.roll(corners, -1) - corners) * _ALONG_AN_EDGE)

    def clearance(self, points: Points) -> Floats:
        """Return how far outside the outline each point is; inside, that is negative."""
        if self._is_round:
            return np.abs(points) - self.side
        lengthwise = np.maximum(points.real - self._front, -points.real - self._rear)
        clearances: Floats = np.maximum(lengthwise, np.abs(points.imag) - self.side)
        return clearances

    def pace(self, command: Command) -> float:
        """Return how fast the outline advances. A disc that turns on the spot takes no new room."""
        swing = 0.0 if self._is_round else abs(command.turn_rate) * self.radius
        return max(abs(command.speed), swing)

    def free_way(self, points: Points, command: Command, furthest: float) -> float:
        """Return how far the outline advances under a command until it touches; inf if further.

        A point that is inside already stops only a motion that takes it deeper.
        """
        pace, near = self.pace(command), points[np.abs(points) < furthest + self.radius]
        if not (pace and len(near)):
            return inf
        ways = np.linspace(0, furthest, min(ceil(furthest / _RESOLUTION), _MOST_STEPS) + 1)
        turns = ways * (command.turn_rate / pace)
        places = ways * (command.speed / pace) * chord_ratio(turns) * np.exp(0.5j * turns)
        clearances = self.clearance((near - places[:, None]) * np.exp(-1j * turns)[:, None])
        touches = (clearances < np.minimum(clearances[0], 0) - _GRAZING).any(axis=1)
        return float(ways[touches.argmax() - 1]) if touches.any() else inf

    def free_way_in_fan(
        self, points: Points, direction: float, curvatures: tuple[float, float], furthest: float
    ) -> float:
        """Return the least way to a touch on any arc between two curvatures; inf if further.

        It is the way of the odometry's point. `direction` is 1 forwards, and -1 in reverse.
        """
        near = points[np.abs(points) < furthest + self.radius]
        ways = [self._free_way_on_arc(near, direction, edge, furthest) for edge in set(curvatures)]
        way = min(*ways, self._free_way_between(near, direction, *curvatures))
        return way if way <= furthest else inf

    def _free_way_on_arc(
        self, points: Points, direction: float, curvature: float, furthest: float
    ) -> float:
        # Stepping is slow, and most points lie well off the arc.
        off_arc = (2 * points.imag - curvature * np.abs(points) ** 2) / (
            1 + np.abs(curvature * points - 1j)
        )
        beside = np.abs(off_arc) <= self.side + abs(curvature) * self.radius**2 / 2
        command = Command(direction, direction * curvature)
        pace = self.pace(command)
        return self.free_way(points[beside], command, furthest * pace) / pace

    def _free_way_between(
        self, points: Points, direction: float, least: float, most: float
    ) -> float:
        """Find for each point and each place on the outline the one arc that makes them meet."""
        point, place = np.broadcast_arrays(points[self.clearance(points) > 0, None], self._outline)
        with np.errstate(all="ignore"):
            curvatures = 2 * (point - place).imag / (np.abs(point) ** 2 - np.abs(place) ** 2)
        possible = (least <= curvatures) & (curvatures <= most)
        point, place, curvatures = point[possible], place[possible], curvatures[possible]
        curvatures[np.abs(curvatures) < _ALL_BUT_STRAIGHT] = _ALL_BUT_STRAIGHT
        turns = np.angle((curvatures * point - 1j) / (curvatures * place - 1j))
        ways = (direction * turns / curvatures) % (tau / np.abs(curvatures))
        return float(ways.min(initial=inf))
