"""Points over (delta, alpha) between which values are interpolated."""

from __future__ import annotations

from bisect import bisect_right
from math import pi

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats


def stretched_axis(limit: float, knee: float, points: int) -> Floats:
    """Return points from -limit to limit: even within `knee` of zero, and ever wider beyond."""
    axis: Floats = knee * np.sinh(np.linspace(-1, 1, points) * np.arcsinh(limit / knee))
    axis[[0, -1]] = -limit, limit
    return axis


class Lattice:
    """A rectangular lattice whose alphas run from -pi to pi. Beyond it, the edge's value holds."""

    def __init__(self, deltas: Floats, alphas: Floats) -> None:
        ordered = all(len(axis) > 1 and (np.diff(axis) > 0).all() for axis in (deltas, alphas))
        if not ordered or not np.allclose(alphas[[0, -1]], (-pi, pi)):
            raise ValueError("the lattice's axes are not in order")
        self.deltas, self.alphas = deltas, alphas
        self.shape = (len(deltas), len(alphas))
        self.size = len(deltas) * len(alphas)
        self._axes = deltas.tolist(), alphas.tolist()

    def interpolate(self, table: Floats, delta: float, alpha: float) -> Floats:
        """Return the bilinear blend of the table's entries around one state."""
        row, down = _locate(self._axes[0], delta)
        column, across = _locate(self._axes[1], alpha)
        rows = np.dot((1 - across, across), table[row : row + 2, column : column + 2])
        blend: Floats = np.dot((1 - down, down), rows)
        return blend

    def corners(self, deltas: Floats, alphas: Floats) -> tuple[NDArray[np.int32], Floats]:
        """Return the numbers and weights of the four points around each state, on a last axis."""
        row, down = _locate_all(self.deltas, deltas)
        column, across = _locate_all(self.alphas, alphas)
        first, width = row * self.shape[1] + column, self.shape[1]
        up, back = 1 - down, 1 - across
        return (
            np.stack([first, first + 1, first + width, first + width + 1], axis=-1),
            np.stack([up * back, up * across, down * back, down * across], axis=-1),
        )


def _locate(axis: list[float], value: float) -> tuple[int, float]:
    below = bisect_right(axis, value, 1, len(axis) - 1) - 1
    share = (value - axis[below]) / (axis[below + 1] - axis[below])
    return below, min(max(share, 0.0), 1.0)


def _locate_all(axis: Floats, values: Floats) -> tuple[NDArray[np.int32], Floats]:
    position = np.interp(values, axis, np.arange(len(axis)))
    below = np.minimum(position.astype(np.int32), len(axis) - 2)
    return below, position - below
