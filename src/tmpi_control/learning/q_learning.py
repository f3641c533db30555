"""One-step Q-learning (Watkins, 1989)."""

from tmpi_control.learning.temporal_difference import TemporalDifferenceLearner
from tmpi_control.learning.tuning import Tuning


class QLearning(TemporalDifferenceLearner):
    """Learns the value of acting greedily, one pair at a time."""

    # From benchmarks/baselines.py.
    paper_tuning = Tuning(epsilon=0.02, step_size=1.0)
    best_tuning = Tuning(epsilon=0.1, epsilon_hold=30, epsilon_decay=0.8, step_size=1.0)

    def update(self, pair: int, cost: float, chosen_value: float, best_value: float) -> None:
        """Move Q of the pair towards the cost plus the best value of the state reached."""
        self.q[pair] += self.step_size * self.error(pair, cost, best_value)
