"""What the paper leaves to each learner: how it explores, and a baseline's step size."""

from __future__ import annotations

from typing import NamedTuple

from tmpi_control.settings import Settings


class Tuning(NamedTuple):
    """A learner's own values for the settings of these names, which hold where those are auto."""

    epsilon: float
    epsilon_hold: float = 0
    epsilon_decay: float = 1.0
    step_size: float = 1.0

    def overridden_by(self, settings: Settings) -> Tuning:
        """Return the tuning with the values that the user gave."""
        given = {name: getattr(settings, name) for name in self._fields}
        return self._replace(**{name: value for name, value in given.items() if value is not None})

    def epsilon_in(self, episode: int) -> float:
        """Return the chance of a random action in an episode, counted from 0."""
        return float(self.epsilon * self.epsilon_decay ** max(0, episode - self.epsilon_hold))
