"""What the predictive controller minimises: a sum of squares, as rows of a value and its slopes."""

from __future__ import annotations

from math import exp, sqrt, tau

import numpy as np

from tmpi_control.control.controller import Situation
from tmpi_control.control.horizon import CHANGES, FIRSTS, STEPS, Horizon, Rollout
from tmpi_control.geometry import Floats
from tmpi_control.paths.stretch import Stretch

# Each of these five, held for a second, costs the same. All but angles go by the top speed.
_OFFSET_S = 0.001
_HEADING = 0.04
_TURN_ACCELERATION = 1.0
_ACCELERATION_PER_S = 0.5
_SLOWNESS = 0.3
_FINAL_WEIGHT_S = 0.5
"""The last step's errors stand for all that comes after the horizon."""

_CALM_BEYOND_OFFSETS = 2.0
_CALMING_S = 1.0
_WIDEST_HEADING = 0.35
_STEEPEST_APPROACH = 0.7

_HASTE = 0.3
"""Slowness is counted from this much above the speed plan, so that a trifle slows nothing."""
_TIME_TO_SPARE = 0.05
"""The share of its time that the controller may spend on accuracy."""
_LOST_S, _MOST_LOST_S = 0.1, 0.5
_LEAST_SPEED_SHARE = 0.3
_ASTRAY_S = 0.25
"""Further from the path than the robot drives in this time, time no longer matters."""


def path_errors(
    horizon: Horizon, rollout: Rollout, stretch: Stretch, start: float
) -> tuple[Floats, Floats]:
    """Return the offset and the heading error at each step, with their slopes."""
    model, (places, yaws, speeds) = horizon.model, rollout
    along = start + np.cumsum(speeds[:, 0] * horizon.spans)
    for _ in range(2):
        facing = np.exp(-1j * stretch.heading(along))
        along = along + ((places[:, 0] - stretch.place(along)) * facing).real
    seen = places.copy()
    seen[:, 0] -= stretch.place(along)
    seen *= np.exp(-1j * stretch.heading(along))[:, None]
    # A robot that slips must face the way that the path goes a little later.
    faced = along + model.slip * speeds[:, 0]
    headings = yaws - stretch.curvature(faced - model.overhang)[:, None] * seen.real
    headings[:, 0] -= stretch.yaw(faced, model.overhang)
    headings[:, 0] -= tau * round(headings[0, 0] / tau)
    return seen.imag, headings


class Priorities:
    """Weighs errors less while they are large anyway, and time more once some was lost.

    That is what replaces tuning: a robot is steered only as stiffly as it can be predicted.
    """

    def __init__(self) -> None:
        self._offset = self._lost = 0.0

    @property
    def least_speed_share(self) -> float:
        """The least share of the speed plan's speed, lest a hard part be put off for ever."""
        spent = (self._lost / _MOST_LOST_S) ** 2
        return _LEAST_SPEED_SHARE + spent * (1 - _TIME_TO_SPARE - _LEAST_SPEED_SHARE)

    def update(self, situation: Situation, offset: float, unhindered: float) -> None:
        """Take the present offset, and the speed that the speed plan alone would have."""
        period = situation.period
        self._offset = max(abs(offset), self._offset * exp(-period / _CALMING_S))
        shortfall = 1 - situation.rates.speed / unhindered if unhindered > 0 else 0.0
        lost = min(max(self._lost + (shortfall - _TIME_TO_SPARE) * period, 0.0), _MOST_LOST_S)
        self._lost = lost if self._offset < _ASTRAY_S * situation.limits.drive.top else 0.0

    def costs(
        self,
        situation: Situation,
        horizon: Horizon,
        plan: Floats,
        errors: tuple[Floats, Floats],
        fastest: Floats,
    ) -> Floats:
        """Return the rows; `fastest` is the speed plan's speed now, and after each step."""
        top, model = situation.limits.drive.top, situation.model
        calm = max(self._offset / (_CALM_BEYOND_OFFSETS * _OFFSET_S * top), 1.0)
        heading_scale = min(_HEADING * sqrt(calm), _WIDEST_HEADING)
        offset_scale = max(
            _OFFSET_S * top * calm, heading_scale * self._offset / _STEEPEST_APPROACH
        )
        (offsets, headings), weights = errors, np.sqrt(horizon.spans)[:, None]
        held = weights.copy()
        held[-1] = sqrt(horizon.spans[-1] + _FINAL_WEIGHT_S)
        # A point behind the axle must yet swing out by as much as the axle ends up off its track.
        swing = (offsets[-1] - model.overhang * headings[-1]) * sqrt(
            2 * max(-model.overhang, 0) / top
        )

        turn_gain = abs(model.turn.gain) * model.turn_scale(top)
        changes = np.column_stack([CHANGES @ plan, CHANGES])
        changes[FIRSTS, 0] -= situation.rates
        changes[:STEPS, 0] -= np.diff(fastest)
        haste = _HASTE * (1 + (self._lost / _LOST_S) ** 2)
        slowness = np.eye(STEPS, 1 + 2 * STEPS, 1)
        slowness[:, 0] = plan[:STEPS] - fastest[1:] - haste * top
        return np.vstack(
            [
                offsets * (held / offset_scale),
                swing / offset_scale,
                headings * (held / heading_scale),
                changes[:STEPS] / (weights * _ACCELERATION_PER_S * top),
                changes[STEPS:] / (weights * _TURN_ACCELERATION / turn_gain),
                slowness * (weights / (_SLOWNESS * top)),
            ]
        )
