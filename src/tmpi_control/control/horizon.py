"""The motion that a plan of rates leads to, and its slopes with respect to that plan.

A plan holds the drive axis's rate at the end of each step, and then the turn axis's.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Command, Floats, Points, chord_ratio
from tmpi_control.vehicle.lag import lag_matrix
from tmpi_control.vehicle.limits import Limits
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.parts import Axis
from tmpi_control.vehicle.predictor import State

STEPS = 20
FIRSTS = [0, STEPS]
"""Where a plan has the next command."""
CHANGES = np.kron(np.eye(2), np.eye(STEPS) - np.eye(STEPS, k=-1)).astype(np.float64)
"""From a plan to each rate's change; for the first step, the last rate is yet to be taken off."""
_SHORT_STEPS = 4
_SHORTEST_S = 2.0
LONGEST_S = 5.0


class Rollout(NamedTuple):
    """Each field has a row for each step: its value, and then its slopes."""

    places: Points
    yaws: Floats
    speeds: Floats


def horizon_seconds(model: VehicleModel, limits: Limits) -> float:
    """Return a time in which the robot can swing from one hard turn to the other, and settle."""
    swing = 2 * limits.turn.top / limits.turn.either_way + 4 * model.turn.lag
    # A point behind the axle first moves against a turn, which must be seen to its end.
    swing += 3 * max(-model.overhang, 0) / limits.drive.top
    return min(max(swing, _SHORTEST_S), LONGEST_S)


def _product(a: Floats, b: Floats) -> Floats:
    """Multiply rows of a value and its slopes."""
    product = a * b[:, :1] + a[:, :1] * b
    product[:, 0] /= 2
    return product


class Horizon:
    """Steps of one period each, and then ever longer ones, for one model."""

    def __init__(self, model: VehicleModel, period: float, seconds: float) -> None:
        self.model, self.period, self.seconds = model, period, seconds
        growth = np.maximum(np.arange(STEPS) - _SHORT_STEPS + 1, 0)
        self.spans = period + growth * max(seconds - STEPS * period, 0) / growth.sum()
        self.times = np.cumsum(self.spans)
        self._lags = [lag_matrix(self.spans, axis.lag) for axis in (model.drive, model.turn)]
        self._slip = lag_matrix(self.spans, model.slide_lag)

    def _mean_rates(self, number: int, axis: Axis, rates: Floats, state: float) -> Floats:
        """Return an axis's mean rate in each step; `rates` begins with the last one asked for."""
        changes = np.diff(rates)
        # A command takes effect at once if the ramp is quick, and only by its end at the limit.
        limits = np.where(changes * rates[:-1] < 0, axis.braking, axis.acceleration)
        effort = np.minimum(np.abs(changes) / (limits * self.spans), 1)
        share = (1 + (1 - effort) * self.period / self.spans) / 2
        ramps = np.zeros((STEPS + 1, 1 + 2 * STEPS))
        ramps[0, 0], ramps[1:, 0] = state, rates[:-1] + share * changes
        own = ramps[1:, 1 + number * STEPS :]
        step = np.arange(STEPS)
        own[step, step], own[step[1:], step[:-1]] = share, 1 - share[1:]
        return self._lags[number] @ ramps

    def roll_out(self, start: State, last: Command, plan: Floats) -> Rollout:
        """Return the motion from the moment at which the plan's first command takes effect."""
        model, drivetrain, spans = self.model, start.drivetrain, self.spans[:, None]
        speeds, turn_rates = model.motion(
            self._mean_rates(
                0, model.drive, np.append(last[0], plan[:STEPS]), drivetrain.drive.rate
            ),
            self._mean_rates(1, model.turn, np.append(last[1], plan[STEPS:]), drivetrain.turn.rate),
            times=_product,
        )
        sideways = model.overhang * turn_rates
        if model.slide_lag:
            pull = _product(speeds, turn_rates)
            slides = self._slip[:, 1:] @ model.steady_slide(pull, turn_rates)
            slides[:, 0] += self._slip[:, 0] * drivetrain.slide
            sideways = model.sideways(turn_rates, slides)
        for rates, unexplained in zip(
            (speeds, turn_rates, sideways), start.disturbance, strict=True
        ):
            rates[:, 0] += unexplained
        turns = turn_rates * spans
        yaws = np.cumsum(turns, axis=0)
        yaws[:, 0] += start.pose.yaw
        middle = yaws - turns / 2
        moves = (speeds + 1j * sideways) * (
            spans * chord_ratio(turns[:, :1]) * np.exp(1j * middle[:, :1])
        )
        moves[:, 1:] += 1j * moves[:, :1] * middle[:, 1:]
        places = np.cumsum(moves, axis=0)
        places[:, 0] += complex(start.pose.x, start.pose.y)
        return Rollout(places, yaws, speeds)
