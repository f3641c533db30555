"""The smoothest curve near some points (Whittaker, 1923). Points are x + iy."""

from __future__ import annotations

import numpy as np

from tmpi_control.geometry import Floats, Points, as_points, as_rows

_ROUNDS = 12
_PINNED = 1e8
_SHORTEST_STEP = 1e-3


def smoothed(points: Points, steps: Floats, weights: Floats, stiffness: Floats) -> Points:
    """Minimise the weighted squares of the moves, plus `stiffness` times those of the curvature.

    `steps` are the ways between the points. A stiffness of L⁴ smooths over a length L.
    """
    from scipy.linalg import solveh_banded  # Only a rough path waits for scipy.

    steps = np.maximum(steps, _SHORTEST_STEP)
    spans = np.convolve(steps, (0.5, 0.5))
    before, after, costs = 1 / steps[:-1], 1 / steps[1:], stiffness[1:-1] / spans[1:-1]
    taps, count = (before, -before - after, after), len(points) - 2
    bands = np.zeros((3, len(points)))
    for row in range(3):
        for column in range(row + 1):
            bands[row - column, column : column + count] += costs * taps[row] * taps[column]
    bands[0] += weights * spans
    # Solving for the moves keeps the precision far from the origin.
    bends, forces = costs * np.diff(np.diff(points) / steps), np.zeros(len(points), complex)
    for row in range(3):
        forces[row : row + count] -= bends * taps[row]
    moves = solveh_banded(bands, as_rows(forces), lower=True)
    return points + as_points(moves)


def smoothed_within(points: Points, radii: Floats, stiffness: Floats) -> Points:
    """Return the points smoothed, but each moved by no more than its radius."""
    steps, weights = np.abs(np.diff(points)), np.where(radii > 0, 1.0, _PINNED)
    for _ in range(_ROUNDS):
        moves = smoothed(points, steps, weights, stiffness) - points
        excess = np.abs(moves) / np.maximum(radii, 1e-12)
        if not (strays := (excess > 1) & (radii > 0)).any():
            break
        weights[strays] = np.minimum(weights * 2 * excess**2, _PINNED)[strays]
    result: Points = points + moves / np.maximum(excess, 1)
    return result
