"""Driving gently, within a second, when the robot no longer moves as its model says."""

from __future__ import annotations

from math import inf

from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.predictor import State

_ALARMING_TURN_RATE = 0.12
_ALARMING_SHORTFALL = 0.15
"""As a share of the speed."""
_ALARMING_MISFITS = 3.0
_WARY_FOR_S = 5.0
_WARY_SHARE = 0.5


class Wariness:
    """Holds the robot back for some seconds after each alarm, by when there may be a new model."""

    def __init__(self) -> None:
        self.share = 1.0
        """Of the speed and of the turn's ramps, while the robot turns unlike its model."""
        self.speed = inf
        """What the robot could manage, when asked for more than it has ever shown."""
        self._turned_oddly_at = self._fell_short_at = -inf

    def update(self, time: float, state: State, estimate: Estimate) -> None:
        """Take the latest state."""
        usual = {name: _ALARMING_MISFITS * misfit for name, misfit in estimate.misfit.items()}
        faster, turning, _ = state.disturbance
        if abs(turning) > _ALARMING_TURN_RATE + usual.get("turn_rate", inf):
            self._turned_oddly_at = time
        self.share = _WARY_SHARE if time - self._turned_oddly_at < _WARY_FOR_S else 1.0

        rate, seen = state.drivetrain.drive.rate, estimate.seen.get("speed", inf)
        if rate > seen and -faster > _ALARMING_SHORTFALL * rate + usual.get("speed", inf):
            self.speed = min(self.speed, max(rate + faster, seen))
            self._fell_short_at = time
        elif time - self._fell_short_at > _WARY_FOR_S:
            self.speed = inf
