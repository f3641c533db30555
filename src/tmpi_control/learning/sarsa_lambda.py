"""SARSA(lambda) (Rummery and Niranjan, 1994), with replacing traces."""

from tmpi_control.learning.temporal_difference import TemporalDifferenceLearner
from tmpi_control.learning.tuning import Tuning


class SarsaLambda(TemporalDifferenceLearner):
    """Learns the value of the policy that it drives, exploration included."""

    # From benchmarks/baselines.py.
    paper_tuning = Tuning(epsilon=0.1, step_size=0.7)
    best_tuning = Tuning(epsilon=0.5, epsilon_decay=0.97, step_size=0.7)

    def update(self, pair: int, cost: float, chosen_value: float, best_value: float) -> None:
        """Credit the traced pairs with the error against the action chosen next."""
        self.traces.visit(pair)
        self.traces.credit(self.q, self.step_size * self.error(pair, cost, chosen_value))
