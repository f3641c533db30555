import numpy as np
import pytest

from tmpi_control.analysis.evaluation import Evaluation
from tmpi_control.analysis.measures import Estimate, measure
from tmpi_control.analysis.optimum import optimal_steps
from tmpi_control.analysis.study import Result, Study
from tmpi_control.analysis.study_verdict import verdicts
from tmpi_control.analysis.trial import Trial
from tmpi_control.settings import resolve


def trial(steps_by_window, departures=(), reliable_after=None):
    steps = np.repeat(steps_by_window, 25)
    departed = np.isin(np.arange(len(steps)), departures)
    return Trial(steps, ~departed, departed, reliable_after, Evaluation(1, 1, 30, 0, 0))


def test_the_confidence_interval_is_students():
    assert Estimate.of([1, 2, 3, None]) == pytest.approx((2, 4.3027 / 3**0.5), abs=1e-3)


def test_measures_of_two_trials_worked_out_by_hand():
    measures = measure([trial([50, 30], [0, 9], 5), trial([70, 40], [49])])
    assert (measures.best_steps.mean, measures.transitions_to_best.mean) == (35, (2000 + 2750) / 2)
    assert measures.transitions_to_last_departure.mean == (500 + 2750) / 2
    assert (measures.trials_still_departing, measures.trials_reliable) == (1, 1)
    assert (measures.transitions_to_reliable.mean, measures.departures_to_reliable.mean) == (250, 1)


@pytest.mark.parametrize("flat", [[40, 41, 41], [41, 41, 40]])
def test_to_best_ends_where_the_curve_first_comes_near_its_best(flat):
    measures = measure([trial([80, 43, 42, *flat])] * 2)
    assert measures.best_steps.mean == 40
    assert measures.transitions_to_best == (25 * (80 + 43 + 42), 0)


def test_to_best_is_as_uncertain_as_the_window():
    # All trials drive the same in all, but not all are near their best by the second window.
    trials = [trial([80, 40, 40]), trial([70, 50, 40])] * 2
    assert measure(trials).transitions_to_best.ci95 > 500


def test_a_few_lucky_episodes_are_no_best():
    assert measure([trial([20, 40], range(13))]).best_steps.mean == 40
    assert measure([trial([20], range(13))]).transitions_to_best == (None, None)


def test_a_short_last_window_is_no_best():
    steps = np.repeat([40, 20], [25, 2])
    short = Trial(steps, steps > 0, steps < 0, None, Evaluation(1, 1, 30, 0, 0))
    assert measure([short]).best_steps.mean == 40


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        ({"a": [20, 21, 22], "b": [10, 11, 12]}, "b learned fastest"),
        (
            {"a": [10, 11, 12], "b": [13, 14, 15], "c": [40, 41, 42]},
            "from b. It is ahead of the rest.",
        ),
        ({"a": [10, 11, 12], "b": [None] * 3}, "a learned fastest"),
        ({"a": [10, 11, 12], "b": [40, None, None]}, "a learned fastest"),
        ({"a": [10, 11, 12], "b": [5, None, None]}, "no clear winner"),
        ({"a": [10, 30, 50], "b": [None] * 3}, "no clear winner"),
        ({"a": [10], "b": [40]}, "not ranked"),
        ({"a": [10, None], "b": [None, 40]}, "no learner's"),
        ({"a": [10, 12]}, "a reached 99% success after 440 transitions"),
        ({"tmpi_pooled": [1, 1], "a": [30, 30], "b": [20, 20]}, "kinematics: b learned fastest"),
    ],
)
def test_a_winner_needs_intervals_that_are_apart(rows, verdict):
    results = [
        Result(name, "tracking", 30, measure([trial([40, 40], (), after) for after in episodes]))
        for name, episodes in rows.items()
    ]
    assert verdict in verdicts(Study(len(rows["a"]), 50, 0, results))[-1]


def test_the_optimum_is_just_above_what_distance_alone_demands():
    # Facing the line, 0.75 m take 19 steps, and 9 more hold the goal. Turning round adds up to 6.
    distance, tracking = (
        optimal_steps(resolve(task=task, speed=0.4, max_turn_rate=5.236))
        for task in ("distance", "tracking")
    )
    assert 28 < distance < tracking < 34
