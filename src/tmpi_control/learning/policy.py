"""Policies: what a learner has to show, and what steers a robot afterwards."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tmpi_control.geometry import wrap
from tmpi_control.learning.experience import Observation
from tmpi_control.settings import Settings
from tmpi_control.task.grid import Grid

Pilot = Callable[[Observation], float]


class Policy(ABC):
    """A greedy steering law over (delta, alpha), with the settings that it was made for."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def turn_rate(self, delta: float, alpha: float) -> float:
        """Return the turn rate in rad/s for an offset in metres and a heading error in radians."""
        if not (isfinite(delta) and isfinite(alpha)):
            raise ValueError(f"delta and alpha must be finite, not {delta} and {alpha}")
        return self._turn_rate(delta, wrap(alpha))

    @abstractmethod
    def _turn_rate(self, delta: float, alpha: float) -> float: ...

    @abstractmethod
    def value(self, delta: float, alpha: float) -> float:
        """Return the cost that the learner expects from a state on."""

    @abstractmethod
    def tables(self) -> dict[str, NDArray[Any]]:
        """Return the arrays that the constructor takes by name."""

    def pilot(self) -> Pilot:
        """Return a function that steers one robot, step after step."""
        return lambda observation: self._turn_rate(observation.delta, observation.alpha)


class TablePolicy(Policy):
    """One turn rate, and one value, for each cell of the grid."""

    def __init__(self, settings: Settings, turn_rates: ArrayLike, values: ArrayLike) -> None:
        super().__init__(settings)
        self._grid = Grid(settings)
        self._turn_rates = np.array(turn_rates, dtype=float).reshape(self._grid.size)
        self._values = np.array(values, dtype=float).reshape(self._grid.size)

    def _turn_rate(self, delta: float, alpha: float) -> float:
        return float(self._turn_rates[self._grid.cell(delta, alpha)])

    def value(self, delta: float, alpha: float) -> float:
        """Return the value of the state's cell."""
        return float(self._values[self._grid.cell(delta, alpha)])

    def tables(self) -> dict[str, NDArray[Any]]:
        """Return the turn rates and values, by delta and alpha."""
        shape = self._grid.shape
        return {
            "turn_rates": self._turn_rates.reshape(shape),
            "values": self._values.reshape(shape),
        }
