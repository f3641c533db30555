"""Caution that acts within a second, while a new model takes several."""

from __future__ import annotations

from math import inf

from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.predictor import State

_ALARMING_TURN_RATE = 0.12
_ALARMING_SHORTFALL = 0.1
"""As a share of the speed."""
_ALARMING_MISFITS = 3.0
_WARY_FOR_S = 5.0
_WARY_SHARE = 0.5
_SURE_SHARE = 0.75
_SPEED_GROWTH, _SPEED_STEP = 1.2, 0.12


class Wariness:
    """Holds the robot back where its model is untried, or has just been wrong."""

    def __init__(self) -> None:
        self.share = 1.0
        """Of the speed and of the turn's ramps, for some seconds after the robot turned oddly."""
        self.speed = inf
        """A little more than the robot has managed, so that its top speed is met gently."""
        self._managed = 0.0
        self._turned_oddly_at = self._fell_short_at = -inf

    def update(self, time: float, state: State, estimate: Estimate) -> None:
        """Take the latest state."""
        (faster, turning, _), rate = state.disturbance, state.drivetrain.drive.rate
        usual = {name: _ALARMING_MISFITS * misfit for name, misfit in estimate.misfit.items()}
        if abs(turning) > _ALARMING_TURN_RATE + usual.get("turn_rate", inf):
            self._turned_oddly_at = time
        self.share = _WARY_SHARE if time - self._turned_oddly_at < _WARY_FOR_S else 1.0

        seen = estimate.seen.get("speed", inf)
        if rate > seen and -faster > _ALARMING_SHORTFALL * rate + usual.get("speed", inf):
            self._fell_short_at = time
        # A shortfall shows late, so it counts double.
        self._managed = max(self._managed, rate + 2 * min(faster, 0.0))
        if time - self._fell_short_at < _WARY_FOR_S:
            self.speed = max(round(_SURE_SHARE * self._managed, 2), seen)
        else:
            self.speed = round(max(self._managed, seen) * _SPEED_GROWTH + _SPEED_STEP, 2)
