"""Model-predictive control of speed and steering together."""

from __future__ import annotations

from functools import partial
from math import inf

import numpy as np

from tmpi_control.control.controller import Reference, Situation
from tmpi_control.control.cost import Priorities, path_errors
from tmpi_control.control.horizon import CHANGES, FIRSTS, STEPS, Horizon, horizon_seconds
from tmpi_control.control.least_squares import constrained_least_squares
from tmpi_control.geometry import Command, Floats
from tmpi_control.paths.route import BEHIND

_FIRST_ITERATIONS = 3
_SAME_PERIOD = 0.05
_RATES = np.eye(2 * STEPS)
_LEAST_TURN, _TURNS_FREELY = 0.01, 1.0
"""In radians: the heading error that is always allowed, and one that no plan comes near."""

_Constraint = tuple[Floats, Floats]
"""g and h, such that g plan >= h."""


class PredictiveController:
    """Improves its last plan by one Gauss-Newton step in each period, within the limits."""

    lookahead = 0.0

    def __init__(self) -> None:
        self._horizon: Horizon | None = None
        self._priorities = Priorities()
        self._plan = np.zeros(2 * STEPS)
        self._planned_times = np.full(STEPS, -inf)
        self._unhindered = 0.0
        """The speed that the speed plan alone would have by now."""

    def rates(self, situation: Situation, reference: Reference) -> Command:
        """Return the first rates of the best plan."""
        horizon, last = self._horizon_for(situation), situation.rates
        stretch = reference.plan.stretch
        times = situation.time + horizon.times
        carries_on = last == tuple(self._plan[FIRSTS]) and times[0] < self._planned_times[-1]
        unhindered = self._unhindered if carries_on else last.speed
        profile = partial(reference.plan.profile, reference.committed, spans=horizon.spans.tolist())
        fastest = np.array(profile(unhindered))
        slowest = np.array(profile(last.speed, share=self._priorities.least_speed_share))
        if carries_on:
            halves = self._plan.reshape(2, STEPS)
            plan = np.concatenate([np.interp(times, self._planned_times, half) for half in halves])
        else:
            plan = np.concatenate([fastest, _easing_off(situation, horizon)])
        slowest = np.minimum(slowest, fastest)
        limits, slowing_down = (
            _limits(situation, horizon, fastest, slowest),
            _slowing_down(situation, horizon, slowest),
        )
        along, offset = stretch.locate(situation.ahead.pose, reference.along - BEHIND)
        self._priorities.update(situation, offset, unhindered)
        for _ in range(1 if carries_on else _FIRST_ITERATIONS):
            rollout = horizon.roll_out(situation.ahead, last, plan)
            errors = path_errors(horizon, rollout, stretch, along)
            costs = self._priorities.costs(
                situation, horizon, plan, errors, np.append(unhindered, fastest)
            )
            g, h = map(
                np.concatenate,
                zip(*limits, *_room_to_turn(situation, plan, errors[1]), strict=True),
            )
            # A limit that was just lowered cannot be met at once, so braking is always allowed.
            h = np.minimum(h, g @ slowing_down) - 1e-9
            plan = plan + constrained_least_squares(costs[:, 1:], -costs[:, 0], g, h - g @ plan)
        plan[0] = max(plan[0], 0.0)  # It may be a rounding error below.
        self._plan, self._planned_times, self._unhindered = plan, times, float(fastest[0])
        return Command(*plan[FIRSTS].tolist())

    def _horizon_for(self, situation: Situation) -> Horizon:
        horizon, model = self._horizon, situation.model
        seconds = horizon_seconds(model, situation.limits)
        if not (
            horizon
            and horizon.model is model
            and horizon.seconds == seconds
            and abs(horizon.period / situation.period - 1) < _SAME_PERIOD
        ):
            horizon = self._horizon = Horizon(model, situation.period, seconds)
        return horizon


def _easing_off(situation: Situation, horizon: Horizon) -> Floats:
    """Return the turn rates that end the present turn as soon as may be."""
    rate, change = situation.rates.turn_rate, situation.limits.turn.either_way
    rates: Floats = np.copysign(np.maximum(abs(rate) - change * horizon.times, 0), rate)
    return rates


def _slowing_down(situation: Situation, horizon: Horizon, slowest: Floats) -> Floats:
    """Return the plan that brakes, and ends the present turn."""
    braked = situation.rates.speed - situation.limits.drive.braking * horizon.times
    return np.append(np.maximum(slowest, braked), _easing_off(situation, horizon))


def _room_to_turn(situation: Situation, plan: Floats, headings: Floats) -> list[_Constraint]:
    """Bound the heading error, so that steering back to the path swings into no obstacle."""
    room = situation.monitor.free_turn if situation.monitor else inf
    if room > _TURNS_FREELY:
        return []
    rows = headings[headings[:, 1:].any(axis=1)]
    jacobian, unsteered = rows[:, 1:], rows[:, 0] - rows[:, 1:] @ plan
    bound = max(room, _LEAST_TURN)
    return [(jacobian, -bound - unsteered), (-jacobian, unsteered - bound)]


def _limits(
    situation: Situation, horizon: Horizon, fastest: Floats, slowest: Floats
) -> list[_Constraint]:
    """Return the constraints of the ramps, the tops and the wheels."""
    drive, turn, wheels = situation.limits.drive, situation.limits.turn, situation.model.wheels
    spans, last = horizon.spans, np.zeros(2 * STEPS)
    last[FIRSTS] = situation.rates
    turning, tops = turn.either_way * spans, np.full(STEPS, turn.top)
    rows = [
        (CHANGES, last - np.append(drive.braking * spans, turning)),
        (-CHANGES, -last - np.append(drive.acceleration * spans, turning)),
        (_RATES, np.append(slowest, -tops)),
        (-_RATES, -np.append(fastest, tops)),
    ]
    if wheels.top < inf:
        sides = wheels.split(_RATES[:STEPS], _RATES[STEPS:])
        rows += [(-side, np.full(STEPS, -wheels.top)) for side in sides]
    return rows
