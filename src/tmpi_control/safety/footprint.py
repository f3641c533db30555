"""The robot's outline, and how far it can go before that meets a point."""

from __future__ import annotations

from math import ceil, hypot, inf

import numpy as np

from tmpi_control.geometry import Command, Floats, Points, chord_ratio
from tmpi_control.settings import Settings

_RESOLUTION = 0.01
_MOST_STEPS = 150
_GRAZING = 1e-6


class Footprint:
    """A disc about the odometry's child frame, or a rectangle if its front or rear is given."""

    def __init__(self, settings: Settings) -> None:
        radius, front, rear = settings.robot_radius, settings.robot_front, settings.robot_rear
        self._is_round = front is None and rear is None
        self._side, self._front, self._rear = radius, front or radius, rear or radius
        self.radius = radius if self._is_round else hypot(radius, max(self._front, self._rear))
        """Of the circle that holds it all."""

    def clearance(self, points: Points) -> Floats:
        """Return how far outside the outline each point is; inside, that is negative."""
        if self._is_round:
            return np.abs(points) - self._side
        lengthwise = np.maximum(points.real - self._front, -points.real - self._rear)
        clearances: Floats = np.maximum(lengthwise, np.abs(points.imag) - self._side)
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
