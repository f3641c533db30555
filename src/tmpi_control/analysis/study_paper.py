"""The paper's Tables I and II, and when a study's settings are those that they hold for."""

from __future__ import annotations

from typing import NamedTuple

from tmpi_control.analysis.study_settings import STUDIED
from tmpi_control.learning.registry import learner_class
from tmpi_control.learning.tabular import TabularLearner
from tmpi_control.learning.temporal_difference import TemporalDifferenceLearner
from tmpi_control.settings import Settings


class PaperRow(NamedTuple):
    """A row of the paper's Tables I and II. None is its "Not Achieved"."""

    best_steps: float
    transitions_to_best: int
    transitions_to_last_departure: int | None


PAPER = {
    ("tmpi", "distance"): PaperRow(32.5, 5407, 7081),
    ("q_learning", "distance"): PaperRow(34.5, 10986, None),
    ("watkins_q_lambda", "distance"): PaperRow(32, 7002, None),
    ("sarsa_lambda", "distance"): PaperRow(31.5, 6567, None),
    ("tmpi", "tracking"): PaperRow(32, 5557, 4714),
    ("q_learning", "tracking"): PaperRow(38, 9584, None),
    ("watkins_q_lambda", "tracking"): PaperRow(35, 9562, None),
    ("sarsa_lambda", "tracking"): PaperRow(34, 6902, None),
}
TUNING = (
    *("seed", "exploration", "epsilon", "epsilon_hold", "epsilon_decay", "step_size"),
    *("td_cost", "successor", "steering", "correction_time"),
)
"""What may differ between learners while the experiment stays the paper's."""


def differences_from_paper(settings: Settings) -> list[str]:
    """Return the names of the settings that make this another experiment than the paper's."""
    return [
        name
        for name, setting in STUDIED.items()
        if name not in TUNING and getattr(settings, name) != setting.default
    ]


def tuning_in(settings: Settings) -> dict[str, float]:
    """Return the exploration and the step size of a tabular learner, with auto resolved."""
    learner = learner_class(settings.algorithm)
    if not issubclass(learner, TabularLearner):
        return {}
    tuning = learner.tuning_for(settings)
    names = ["epsilon", "epsilon_hold", "epsilon_decay"]
    names += ["step_size"] * issubclass(learner, TemporalDifferenceLearner)
    return {name: getattr(tuning, name) for name in names}


def paper_row(settings: Settings) -> PaperRow | None:
    """Return the paper's figures, if it ran this learner in this way."""
    if settings.algorithm == "tmpi":  # Equations 6 and 15 as printed.
        as_in_paper = (settings.td_cost, settings.successor) == ("mean", "same_action")
    else:  # The baselines keep exploring.
        tuning = tuning_in(settings)
        as_in_paper = tuning.get("epsilon_decay") == 1 and tuning["epsilon"] > 0
    if differences_from_paper(settings) or not as_in_paper:
        return None
    return PAPER.get((settings.algorithm, settings.task))
