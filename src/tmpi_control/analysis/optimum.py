"""The fewest mean steps that three actions allow, by dynamic programming on the true model."""

from __future__ import annotations

from math import pi, sqrt

import numpy as np

from tmpi_control.analysis.evaluation import STARTS, evaluation_starts
from tmpi_control.learning.lattice import Lattice, stretched_axis
from tmpi_control.learning.planner import DEPARTURE_STEPS, successors, transition_matrix
from tmpi_control.settings import Settings
from tmpi_control.sim.traits import simulated_model
from tmpi_control.task.episode import Task
from tmpi_control.task.grid import ACTIONS, turn_rates

_UNIFORM_NOISE = np.array([-1.0, 0.0, 1.0]) * sqrt(1.5)
_SETTLED_STEPS = 1e-3
_ROWS, _COLUMNS = 321, 145


def optimal_steps(settings: Settings) -> float:
    """Return the least expected steps from the evaluation starts.

    The state is delta, alpha and the count of steps held. Dead time is added, since a robot that
    starts at rest stands for that long. Lag, ramps and pose noise are left out, so with them
    this is a bound that no policy reaches.
    """
    task = Task(settings)
    lattice = Lattice(
        stretched_axis(settings.max_offset, 4 * settings.goal_offset, _ROWS),
        np.linspace(-pi, pi, _COLUMNS),
    )
    model = simulated_model(settings)
    deltas, alphas = successors(lattice, model, settings, turn_rates(settings), _UNIFORM_NOISE)
    departed, held = task.out_of_bounds(deltas), task.in_goal(deltas, alphas)
    costs = 1 + DEPARTURE_STEPS * departed.mean(axis=-1).ravel()
    missing = transition_matrix(lattice, deltas, alphas, ~departed & ~held)
    holding = transition_matrix(lattice, deltas, alphas, held)
    for matrix in (missing, holding):
        matrix.sum_duplicates()
        matrix.eliminate_zeros()

    values = np.zeros((settings.hold_steps + 1, lattice.size))  # The last row is success.
    for _ in range(10 * settings.max_steps):
        before = values[0].copy()
        after_a_miss = costs + missing @ values[0]
        for count in reversed(range(settings.hold_steps)):
            q = after_a_miss + holding @ values[count + 1]
            values[count] = q.reshape(ACTIONS, -1).min(axis=0)
        if np.abs(values[0] - before).max() < _SETTLED_STEPS:
            break
    table = values[0].reshape(lattice.shape)
    at_starts = [
        lattice.interpolate(table[..., None], *s) for s in evaluation_starts(settings, STARTS)
    ]
    return float(np.mean(at_starts)) + settings.sim_delay / settings.step
