"""Turning on the spot to face along the path."""

from __future__ import annotations

from math import copysign, tau

from tmpi_control.control.controller import Situation
from tmpi_control.control.outcome import GoalFailedError, Outcome
from tmpi_control.geometry import Command, wrap

_WORTH_STANDING = 0.5
"""A smaller heading error is removed while driving."""
_WORTH_STOPPING = 1.1
_ALIGNED = 0.02


class SpotTurn:
    """One turn, which is over at once if the robot roughly faces the right way."""

    def __init__(self, precision: float | None = None) -> None:
        """With a `precision`, even a small error is turned away, to within that."""
        self._worth_standing, self._aligned = precision or _WORTH_STANDING, precision or _ALIGNED
        self._error: float | None = None
        self._turned = 0.0

    @property
    def is_under_way(self) -> bool:
        """Whether the turn has begun, and is not over."""
        return bool(self._error)

    def rates(self, situation: Situation, heading: float) -> Command | None:
        """Return the rates that bring the robot to rest facing `heading`, or None once it will."""
        if self._error == 0:  # The turn is over, and this is asked at every step of the leg.
            return None
        if self._turned > 2 * tau:  # That is far more than any turn needs.
            raise GoalFailedError(Outcome.CANNOT_TURN)
        now, last = situation.now, situation.rates
        limits, period = situation.limits, situation.period
        gain = situation.model.turn.gain
        coasting = gain * now.drivetrain.turn.travel_to_rest(situation.time)
        before, error = self._error, wrap(heading - now.pose.yaw - coasting)
        if before is None:
            over = abs(error) < (_WORTH_STOPPING if last.speed > 0 else self._worth_standing)
        else:
            passed = before * error < 0 and abs(error) < _WORTH_STANDING
            over = passed or abs(error) < self._aligned
        self._error = 0.0 if over else error
        if over:
            return None
        direction = copysign(1, error * gain)
        rate = direction * last.turn_rate
        if last.speed or rate < 0:
            return situation.easing_off()
        remaining = abs(error / gain) + situation.model.turn.braking_travel(rate)
        wanted = limits.turn.approach(max(remaining - rate * period, 1e-9))
        self._turned += rate * abs(gain) * period
        return Command(0.0, direction * limits.turn.towards(rate, wanted, period))
