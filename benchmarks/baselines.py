"""Tune each baseline: its step size while it keeps exploring, and then its exploration too."""

from benchmarks.search import descend, mean_excess, options
from tmpi_control.learning.registry import learner_class

BASELINES = ("q_learning", "watkins_q_lambda", "sarsa_lambda")
CHANCE = 1.0
"""With 30 seeds, a neighbour that is no better often scores this much lower."""

if __name__ == "__main__":
    parser = options(__doc__, trials=30)
    parser.add_argument("--algorithm", choices=BASELINES, help="only this one")
    given = parser.parse_args()
    for algorithm in [given.algorithm] if given.algorithm else BASELINES:
        learner = learner_class(algorithm)
        starts = {
            "paper": {"step_size": learner.paper_tuning.step_size},
            "tuned": learner.best_tuning._asdict(),
        }
        for exploration, start in starts.items():
            chosen = descend(
                start,
                mean_excess,
                given,
                least_gain=CHANCE,
                algorithm=algorithm,
                exploration=exploration,
            )
            print(f"Chosen for {algorithm}, exploration {exploration}: {chosen}")
