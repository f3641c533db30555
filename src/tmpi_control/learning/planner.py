"""Planning on the fitted model: modified policy iteration over a lattice of (delta, alpha).

The robot planned for obeys at once. `Predictor` turns the real, delayed one into that robot.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import pi

import numpy as np
from scipy.sparse import csr_matrix

from tmpi_control.geometry import Floats, chord_ratio, wrap
from tmpi_control.learning.lattice import Lattice, stretched_axis
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.settings import Settings
from tmpi_control.task.episode import Task
from tmpi_control.task.grid import turn_rates
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.parts import Axis

DEPARTURE_STEPS = 300.0
"""A departure is as bad as this many steps outside the goal."""
_DISCOUNT = 0.995
_SWEEPS_PER_IMPROVEMENT = 8
_MOST_IMPROVEMENTS = 30
_SETTLED = 4e-3


def successors(
    lattice: Lattice,
    model: VehicleModel,
    settings: Settings,
    commands: Sequence[float] | Floats,
    noise_points: Sequence[float] | Floats,
) -> tuple[Floats, Floats]:
    """Return delta and alpha after a step, by command, row, column and equally likely noise.

    `noise_points` are in standard deviations, and each pairing of them is tried.
    """
    motion = np.array([model.settled(settings.speed, u) for u in commands]) * settings.step
    speed_noise, turn_noise = (axis.ravel() for axis in np.meshgrid(noise_points, noise_points))
    distance = motion[:, 0, None, None, None] * (1 + model.noise.speed_spread * speed_noise)
    turn = motion[:, 1, None, None, None] * (1 + model.noise.turn_spread * turn_noise)
    alpha = lattice.alphas[:, None]
    sideways = distance * chord_ratio(turn) * np.sin(alpha + turn / 2)
    return lattice.deltas[:, None, None] + sideways, wrap(alpha + turn)


def transition_matrix(
    lattice: Lattice, deltas: Floats, alphas: Floats, share: Floats
) -> csr_matrix:
    """Return P, with a row for each command and point, counting each successor by its `share`."""
    points, weights = lattice.corners(deltas, alphas)
    weights *= share[..., None] / deltas.shape[-1]
    row_starts = np.arange(0, points.size + 1, 4 * deltas.shape[-1], dtype=np.int32)
    return csr_matrix(
        (weights.ravel(), points.ravel(), row_starts), shape=(len(row_starts) - 1, lattice.size)
    )


def _action_values(costs: Floats, transitions: csr_matrix) -> Floats:
    """Return Q by command and point: improve the policy, evaluate it a few sweeps, and repeat."""
    points = np.arange(costs.shape[1])
    values = np.zeros(len(points))
    for _ in range(_MOST_IMPROVEMENTS):
        q: Floats = costs + (transitions @ values).reshape(costs.shape)
        rows = q.argmin(axis=0) * len(points) + points
        best = q.ravel()[rows]
        change = best - values
        # A change common to all points cannot alter the policy.
        if np.ptp(change / (1 + best)) < _SETTLED:
            break
        cost, following, values = costs.ravel()[rows], transitions[rows], best
        for _ in range(_SWEEPS_PER_IMPROVEMENT):
            values = cost + following @ values
    return q


def plan(estimate: Estimate, settings: Settings) -> PlannedPolicy:
    """Return the best policy for the task on a robot with this model."""
    if settings.steering == "continuous":
        return _plan_continuous(estimate, settings)
    return _plan_three_actions(estimate, settings)


def _plan_three_actions(estimate: Estimate, settings: Settings) -> PlannedPolicy:
    """Minimise the number of steps outside the goal."""
    task = Task(settings)
    lattice = Lattice(
        stretched_axis(settings.max_offset, 4 * settings.goal_offset, 81), np.linspace(-pi, pi, 49)
    )
    deltas, alphas = successors(lattice, estimate.model, settings, turn_rates(settings), (-1, 1))
    departed = task.out_of_bounds(deltas)
    costs = np.where(departed, DEPARTURE_STEPS, ~task.in_goal(deltas, alphas)).mean(axis=-1)
    transitions = transition_matrix(lattice, deltas, alphas, _DISCOUNT * ~departed)
    q = _action_values(costs.reshape(len(costs), -1), transitions).T.reshape(*lattice.shape, -1)
    return PlannedPolicy(settings, estimate, lattice.deltas, lattice.alphas, q, q.min(axis=-1))


def _plan_continuous(estimate: Estimate, settings: Settings) -> PlannedPolicy:
    """Minimise a smooth cost of offset, heading and turning, for a smooth turn rate."""
    time_scale = settings.correction_time
    speed, drift = estimate.model.settled(settings.speed, 0.0)
    length_scale = speed * time_scale
    lattice = Lattice(
        stretched_axis(max(settings.max_offset, 4 * length_scale), 0.1 * length_scale, 61),
        stretched_axis(pi, 0.1, 61),
    )
    # Drift is cancelled in the command, so here the robot turns as told, within what is left.
    reach = abs(estimate.model.settled(settings.speed, settings.max_turn_rate)[1] - drift)
    reach = max(reach - abs(drift), 0.2 * reach)
    rates = stretched_axis(reach, 0.05 / time_scale, 15)
    ideal = VehicleModel(drive=Axis(gain=speed / settings.speed))
    deltas, alphas = successors(lattice, ideal, settings, rates, (0,))
    # Quadratic near the line, and linear far from it, where only the time to arrive matters.
    costs = (
        2 * (np.hypot(1, deltas / length_scale) - 1)
        + (rates[:, None, None, None] * time_scale) ** 2
    )
    facing = 1 - np.cos(alphas) if settings.task == "tracking" else np.sin(alphas) ** 2 / 2
    costs = (costs + 2 * facing) * settings.step
    transitions = transition_matrix(lattice, deltas, alphas, np.full(deltas.shape, _DISCOUNT))
    values = _action_values(costs.reshape(len(rates), -1), transitions).min(axis=0)
    values = values.reshape(lattice.shape)
    # The turn rate at which turning's marginal cost meets the slope of the values.
    slope = np.gradient(values, lattice.alphas, axis=1)
    best = np.clip(-slope / (2 * time_scale**2), -2 * reach, 2 * reach)
    return PlannedPolicy(settings, estimate, lattice.deltas, lattice.alphas, best, values)
