"""A car's stand-in for a turn on the spot: creeping until its wheels point along the path."""

from __future__ import annotations

from math import pi

from tmpi_control.control.controller import Reference, Situation
from tmpi_control.control.outcome import GoalFailedError, Outcome
from tmpi_control.geometry import Command, clamp, wrap

_FACING_AWAY = pi / 2
_AHEAD_S = 0.5
"""The path's own curvature shows only this far from its start, since that is smoothed."""
_NEAR_ENOUGH = 0.1
"""As a share of the steering's limit."""
_OVERDRIVE = 3.0
_LONGEST_S = 4.0


class WheelTurn:
    """A car that is told to stand does not steer, and one at speed would run wide meanwhile."""

    def __init__(self) -> None:
        self._seconds = 0.0
        self._is_over = False

    def rates(self, situation: Situation, reference: Reference) -> Command | None:
        """Return the next rates, or None once the steering is about right."""
        model, limits, stretch = situation.model, situation.limits, reference.plan.stretch
        heading = stretch.yaw(reference.along, model.overhang)
        if abs(wrap(situation.pose.yaw - heading)) > _FACING_AWAY:
            raise GoalFailedError(Outcome.FACING_AWAY)
        if self._is_over:
            return None
        place = min(
            reference.along + _AHEAD_S * limits.drive.top, (reference.along + stretch.end) / 2
        )
        curvature = float(stretch.curvature(place))
        wanted = clamp(model.turning_for(1.0, model.drive.gain * curvature), limits.turn.top)
        missing = wanted - situation.ahead.drivetrain.turn.rate
        self._seconds += situation.period
        self._is_over = (
            situation.rates.speed > limits.drive.creep
            or abs(missing) < _NEAR_ENOUGH * limits.turn.top
            or self._seconds > _LONGEST_S
        )
        if self._is_over:
            return None
        # A lag is beaten by asking for more than is wanted.
        more = _OVERDRIVE * missing * min(model.turn.lag, 1.0)
        return Command(
            min(limits.drive.creep, limits.drive.top), clamp(wanted + more, limits.turn.top)
        )
