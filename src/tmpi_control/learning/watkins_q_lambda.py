"""Watkins's Q(lambda) (Watkins, 1989), with replacing traces."""

from tmpi_control.learning.temporal_difference import TemporalDifferenceLearner
from tmpi_control.learning.tuning import Tuning


class WatkinsQLambda(TemporalDifferenceLearner):
    """Q-learning whose errors reach back as far as the actions were greedy."""

    # From benchmarks/baselines.py.
    paper_tuning = Tuning(epsilon=0.02, step_size=0.85)
    best_tuning = Tuning(epsilon=0.1, epsilon_decay=0.92, step_size=1.0)

    def update(self, pair: int, cost: float, chosen_value: float, best_value: float) -> None:
        """Credit the traced pairs, and cut the traces if the next action explores."""
        self.traces.visit(pair)
        self.traces.credit(self.q, self.step_size * self.error(pair, cost, best_value))
        if chosen_value > best_value:
            self.traces.clear()
