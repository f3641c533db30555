"""SARSA(lambda) (Rummery and Niranjan, 1994), with replacing traces."""

from tmpi_control.learning.temporal_difference import TemporalDifferenceLearner
from tmpi_control.learning.tuning import Tuning


class SarsaLambda(TemporalDifferenceLearner):
    """Learns the value of the policy that it drives, exploration included."""

    # From benchmarks/baselines.py.
    paper_tuning = Tuning(epsilon=0.02, step_size=0.7)
    best_tuning = Tuning(epsilon=1.0, epsilon_hold=150, epsilon_decay=0.92, step_size=0.5)

    def update(self, pair: int, cost: float, chosen_value: float, best_value: float) -> None:
        """Credit the traced pairs with the error against the action chosen next."""
        self.traces.visit(pair)
        self.traces.credit(self.q, self.step_size * self.error(pair, cost, chosen_value))
