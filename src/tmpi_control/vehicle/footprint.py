"""The robot's outline, and how far points are from it. Points are x + iy."""

from __future__ import annotations

from math import hypot

import numpy as np

from tmpi_control.geometry import Floats, Points
from tmpi_control.settings import Settings


class Footprint:
    """A disc about the odometry's child frame, or a rectangle if its front or rear is given.

    Both are a box that is grown by a radius: the disc's box is a point, and the rectangle's
    radius is zero.
    """

    def __init__(self, settings: Settings) -> None:
        self.half_width = side = settings.robot_radius
        front, rear = settings.robot_front, settings.robot_rear
        is_round = front is None and rear is None
        self._rounding = side if is_round else 0.0
        self._front, self._rear, self._side = (
            (length or side) - self._rounding for length in (front, rear, side)
        )
        self.swing = hypot(max(self._front, self._rear), self._side)
        """How far the outline moves for each radian that the robot turns on the spot."""
        self.radius = self.swing + self._rounding
        """Of the circle that holds it all."""

    def clearance(self, points: Points, way: Floats | float = 0.0) -> Floats:
        """Return how far outside the outline each point is; inside, that is negative.

        With a `way`, it is the outline of all that the robot covers in driving so far straight on.
        """
        front, rear = self._front + np.maximum(way, 0), self._rear - np.minimum(way, 0)
        lengthwise = np.maximum(points.real - front, -rear - points.real)
        sideways = np.abs(points.imag) - self._side
        outside = np.sqrt(np.maximum(lengthwise, 0) ** 2 + np.maximum(sideways, 0) ** 2)
        inside = np.minimum(np.maximum(lengthwise, sideways), 0)
        clearances: Floats = outside + inside - self._rounding
        return clearances

    def closest_approach(self, points: Points, direction: float) -> tuple[Floats, Floats]:
        """Return how far the robot drives straight until it is nearest to each point, and how near.

        `direction` is 1 forwards, and -1 in reverse. A point in the way is nearest when touched.
        """
        ahead = direction * points.real - (self._front if direction > 0 else self._rear)
        beside = np.maximum(np.abs(points.imag) - self._side, 0)
        distances = np.maximum(ahead - np.sqrt(np.maximum(self._rounding**2 - beside**2, 0)), 0)
        return distances, self.clearance(points - direction * distances)
