"""The paper's states and actions, from section III."""

from __future__ import annotations

from math import tau

import numpy as np

from tmpi_control.geometry import Floats
from tmpi_control.settings import Settings

ACTIONS = 3


def turn_rates(settings: Settings) -> tuple[float, float, float]:
    """Return the turn rate of each action: right, straight, left."""
    return -settings.max_turn_rate, 0.0, settings.max_turn_rate


class Grid:
    """Cells over (delta, alpha), numbered row by row of delta."""

    def __init__(self, settings: Settings) -> None:
        self._offset_cell = settings.offset_cell
        self._middle_row = round(settings.max_offset / settings.offset_cell)
        self._last_row = 2 * self._middle_row
        self._columns = settings.heading_cells
        self._middle_column = self._columns // 2
        self._heading_cell = tau / self._columns
        self.shape = (self._last_row + 1, self._columns)
        self.size = self.shape[0] * self.shape[1]

    def cell(self, delta: float, alpha: float) -> int:
        """Return the cell of the nearest grid point; alpha wraps, and delta stops at the edge."""
        row = round(delta / self._offset_cell) + self._middle_row
        if not 0 <= row <= self._last_row:
            row = 0 if row < 0 else self._last_row
        column = (round(alpha / self._heading_cell) + self._middle_column) % self._columns
        return row * self._columns + column

    @property
    def deltas(self) -> Floats:
        """The offset of each row."""
        return (np.arange(self.shape[0], dtype=float) - self._middle_row) * self._offset_cell

    @property
    def alphas(self) -> Floats:
        """The heading error of each column."""
        return (np.arange(self._columns, dtype=float) - self._middle_column) * self._heading_cell
