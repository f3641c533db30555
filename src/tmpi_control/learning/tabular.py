"""What the learners on the paper's grid share. A pair is numbered cell x ACTIONS + action."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats
from tmpi_control.learning.learner import Learner
from tmpi_control.learning.tuning import Tuning
from tmpi_control.settings import Settings
from tmpi_control.task.episode import random_stream
from tmpi_control.task.grid import ACTIONS, Grid, turn_rates

_NEGLIGIBLE_TRACE = 1e-6
COST_SETTINGS = ("discount", "offset_exponent", "heading_cost", "departure_cost")


def least_with_random_ties(q: Floats, random: np.random.Generator) -> NDArray[np.int64]:
    """Return the action of least Q in each row, choosing at random among equals."""
    is_least = np.minimum.reduce(list(q.T)) == q.T
    actions: NDArray[np.int64] = (is_least.T + random.random(q.shape)).argmax(axis=1)
    return actions


class TabularLearner(Learner):
    """A learner with three actions in each cell, and epsilon-soft exploration (section III.A)."""

    fixed_settings = (
        *("task", "step", "speed", "max_turn_rate"),
        *("max_offset", "offset_cell", "heading_cells"),
        *COST_SETTINGS,
    )
    inherited_settings: tuple[str, ...] = COST_SETTINGS
    paper_tuning = best_tuning = Tuning(epsilon=0.5, epsilon_decay=0.97)
    """For each choice of `exploration`. Stored runs say auto, so a change needs a migration."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.grid = Grid(settings)
        self.pairs = self.grid.size * ACTIONS
        self.turn_rates = turn_rates(settings)
        self.random = random_stream(settings.seed, "exploration")
        self.tuning = self.tuning_for(settings)
        self.epsilon = self.tuning.epsilon

    @classmethod
    def tuning_for(cls, settings: Settings) -> Tuning:
        """Return the exploration and step size that this learner has under these settings."""
        own = cls.paper_tuning if settings.exploration == "paper" else cls.best_tuning
        return own.overridden_by(settings)

    def begin(self, episode: int) -> None:
        """Set epsilon by the schedule."""
        self.epsilon = self.tuning.epsilon_in(episode)

    def explore(self, greedy_action: int) -> int:
        """Return any action with chance epsilon, and otherwise the greedy one."""
        if self.random.random() < self.epsilon:
            return self.random.randrange(ACTIONS)
        return greedy_action


class Traces:
    """The paper's eligibility coefficients e, for the pairs where they are not yet negligible."""

    def __init__(self, settings: Settings) -> None:
        decay = settings.discount * settings.trace_decay
        self._by_age = [
            decay**age for age in range(settings.max_steps) if decay**age >= _NEGLIGIBLE_TRACE
        ]
        # Each pair's latest visit, oldest first. A trace is decay ** (steps since that visit).
        self._visited_at: dict[int, int] = {}
        self._now = 0

    def clear(self) -> None:
        """Set all traces to zero."""
        self._visited_at.clear()

    def visit(self, pair: int) -> None:
        """Equation 8: set this pair's trace to 1, and multiply the others by discount x lambda."""
        self._now += 1
        visited_at = self._visited_at
        visited_at.pop(pair, None)
        visited_at[pair] = self._now
        oldest = next(iter(visited_at))
        if self._now - visited_at[oldest] >= len(self._by_age):
            del visited_at[oldest]

    def credit(self, values: list[float], change: float) -> None:
        """Add trace x `change` to the value of each pair."""
        by_age, now = self._by_age, self._now
        for pair, visited in self._visited_at.items():
            values[pair] += change * by_age[now - visited]

    def items(self) -> list[tuple[int, float]]:
        """Return each pair with its trace."""
        return [(pair, self._by_age[self._now - at]) for pair, at in self._visited_at.items()]
