"""What the guard must know of each kind of vehicle: what it can be told, and the area it sweeps."""

from __future__ import annotations

from math import copysign, hypot, inf
from typing import Protocol

from tmpi_control.geometry import STOP, Command, Points, Pose, clamp, relative_to
from tmpi_control.safety.footprint import Footprint
from tmpi_control.safety.needs import Needs

_LARGEST_GAIN = 6.0
"""That of Ackermann commands on a wheelbase of 17 cm."""
_STEERING_LAG_S = 1.0
_BASELINE, _STANDING = 0.1, 0.02
"""In metres: the way over which a curvature is measured, and that which shows none."""


class Kinematics(Protocol):
    """How a kind of vehicle moves."""

    def see(self, now: float, pose: Pose) -> None:
        """Take the latest pose."""

    def limited(self, command: Command, ceiling: Command) -> Command:
        """Return what may be sent of a command."""

    def pace(self, command: Command) -> float:
        """Return how fast a command uses up the free way."""

    def free_way(self, points: Points, command: Command, needs: Needs, furthest: float) -> float:
        """Return how far a command leads until a point is touched; inf if further."""


def _clamped(command: Command, ceiling: Command) -> Command:
    return Command(*map(clamp, command, ceiling))


class Differential:
    """Drives the arc that it is told, or turns on the spot."""

    def __init__(self, footprint: Footprint) -> None:
        self._footprint = footprint

    def see(self, now: float, pose: Pose) -> None:
        """Do nothing: its course does not depend on the past."""

    def limited(self, command: Command, ceiling: Command) -> Command:
        """Limit the speed and the turn rate, each by itself."""
        return _clamped(command, ceiling)

    def pace(self, command: Command) -> float:
        """Return how fast the outline advances."""
        return self._footprint.pace(command)

    def free_way(self, points: Points, command: Command, needs: Needs, furthest: float) -> float:
        """Return the free way on the commanded arc."""
        return self._footprint.free_way(points, command, furthest)


class Car:
    """Steers, slowly and by a gain of its own, so that it may drive any of a fan of arcs."""

    def __init__(self, footprint: Footprint) -> None:
        self._footprint = footprint
        self._mark, self._marked_at = Pose(0.0, 0.0, 0.0), -inf
        self._shown_curvature: float | None = None

    def see(self, now: float, pose: Pose) -> None:
        """Measure the curvature. A car that has stood for a while has straightened its wheels."""
        ahead, left, turn = relative_to(self._mark, pose)
        way = hypot(ahead, left)
        if way >= _BASELINE or now - self._marked_at >= _STEERING_LAG_S:
            has_moved = way >= _STANDING and self._marked_at > -inf
            self._shown_curvature = turn / copysign(way, ahead) if has_moved else None
            self._mark, self._marked_at = pose, now

    def limited(self, command: Command, ceiling: Command) -> Command:
        """Slow down on the same arc. Without speed there is no turn."""
        excess = max(1.0, *(abs(rate) / most for rate, most in zip(command, ceiling, strict=True)))
        slowed = Command(*(rate / excess for rate in command))
        return _clamped(slowed, ceiling) if slowed.speed else STOP

    def pace(self, command: Command) -> float:
        """Return the speed's size."""
        return abs(command.speed)

    def free_way(self, points: Points, command: Command, needs: Needs, furthest: float) -> float:
        """Return the least free way on any arc that the car may drive."""
        if not (command.speed and len(points)):
            return inf
        fan = self._fan(command.turn_rate / command.speed, needs)
        return self._footprint.free_way_in_fan(points, copysign(1, command.speed), fan, furthest)

    def _fan(self, commanded: float, needs: Needs) -> tuple[float, float]:
        """Return the least and the greatest curvature."""
        gains = [needs.steering_gain] if needs.steering_gain else [-_LARGEST_GAIN, _LARGEST_GAIN]
        bias, radius = needs.steering_bias, needs.turning_radius
        # A stop straightens the wheels while the car still rolls.
        steerings = [0.0, *(gain * commanded for gain in gains)]
        if self._shown_curvature is not None:
            steerings.append(self._shown_curvature - bias)
        # No car turns about a point between its wheels.
        lock = 1 / radius + abs(bias) if radius else 1 / self._footprint.side
        return bias + clamp(min(steerings), lock), bias + clamp(max(steerings), lock)
