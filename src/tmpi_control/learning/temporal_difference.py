"""What the paper's three baselines share: a table of Q values, updated at each step."""

from __future__ import annotations

from abc import abstractmethod

import numpy as np

from tmpi_control.learning.experience import Observation
from tmpi_control.learning.learner import Arrays
from tmpi_control.learning.policy import TablePolicy
from tmpi_control.learning.tabular import TabularLearner, Traces, least_with_random_ties
from tmpi_control.settings import Settings
from tmpi_control.task.grid import ACTIONS


class TemporalDifferenceLearner(TabularLearner):
    """Epsilon-soft control on Q. A subclass supplies the update rule, and its two tunings."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.q = [0.0] * self.pairs  # For single elements a list is faster than an array.
        self.traces = Traces(settings)
        self.step_size = self.tuning.step_size
        self._kept_q = self.q.copy()  # Q after the last whole episode, which is what is saved.
        self._pair: int | None = None

    @abstractmethod
    def update(self, pair: int, cost: float, chosen_value: float, best_value: float) -> None:
        """Learn from a step, given Q of the next action and the least Q of the state reached."""

    def begin(self, episode: int) -> None:
        """Clear the traces."""
        super().begin(episode)
        self.traces.clear()
        self._pair = None

    def act(self, observation: Observation) -> float:
        """Choose the next action, then learn from the step that led here."""
        first = self.grid.cell(observation.delta, observation.alpha) * ACTIONS
        values = self.q[first : first + ACTIONS]
        best = min(values)
        if values.count(best) == 1:
            action = self.explore(values.index(best))
        else:
            action = self.explore(
                self.random.choice([a for a, v in enumerate(values) if v == best])
            )
        if self._pair is not None:
            if observation.departed:
                self.update(self._pair, observation.cost, 0.0, 0.0)
            else:
                self.update(self._pair, observation.cost, values[action], best)
        self._pair = first + action
        return self.turn_rates[action]

    def error(self, pair: int, cost: float, successor_value: float) -> float:
        """Return the temporal-difference error of a step."""
        return cost + self.settings.discount * successor_value - self.q[pair]

    def keep(self) -> None:
        """Make the episode's updates final."""
        self._kept_q = self.q.copy()

    def discard(self) -> None:
        """Go back to Q as it was before the episode."""
        self.q = self._kept_q.copy()

    def policy(self) -> TablePolicy:
        """Return the action of least Q in each cell, with ties broken at random."""
        q = np.reshape(self._kept_q, (-1, ACTIONS))
        actions = least_with_random_ties(q, np.random.default_rng(self.settings.seed))
        return TablePolicy(self.settings, np.take(self.turn_rates, actions), q.min(axis=1))

    def knowledge(self) -> Arrays:
        """Return Q."""
        return {"q": np.array(self._kept_q)}

    def restore(self, knowledge: Arrays) -> None:
        """Take up a stored Q."""
        self.q = knowledge["q"].reshape(self.pairs).tolist()
        self.keep()
