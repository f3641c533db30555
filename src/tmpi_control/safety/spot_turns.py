"""Noticing a car that is run as a differential drive."""

from __future__ import annotations

from math import inf

from tmpi_control.geometry import Command, Pose, wrap
from tmpi_control.vehicle.parts import Noise

_CLEAR_TURN_RATE = 0.8
_SPARE_S = 0.45
_LEAST_TURN = 0.05
_NOISE_SIGMAS = 6.0


class SpotTurns:
    """Watches whether a robot has ever turned when told to on the spot."""

    def __init__(self, max_delay: float, max_turn_rate: float) -> None:
        self._patience = max_delay + _SPARE_S
        self._clear = min(_CLEAR_TURN_RATE, 0.9 * max_turn_rate)
        self._since, self._yaw = inf, 0.0
        self.has_turned = False

    def fails(self, time: float, pose: Pose, held: Command, noise: Noise) -> bool:
        """Take the next pose, and tell whether a first, clear turn has come to nothing."""
        if self.has_turned or held.speed or abs(held.turn_rate) < self._clear:
            self._since = inf
            return False
        if self._since == inf:
            self._since = time
        # At first it may still be rolling out of a curve.
        if time - self._since <= self._patience / 2:
            self._yaw = pose.yaw
        self.has_turned = abs(wrap(pose.yaw - self._yaw)) > _LEAST_TURN + _NOISE_SIGMAS * noise.yaw
        return not self.has_turned and time - self._since >= self._patience
