"""The baselines against examples worked out by hand, with step size 0.5."""

import pytest

from tmpi_control import evaluate, train
from tmpi_control.learning.experience import Observation
from tmpi_control.learning.registry import make_learner
from tmpi_control.settings import resolve

BASELINES = ["q_learning", "watkins_q_lambda", "sarsa_lambda"]


@pytest.mark.parametrize(
    ("algorithm", "expected"),
    [
        # The errors are 1, 2 + 0.9 x 1 = 2.9, and 4.
        ("q_learning", [0.5, 1.45, 2]),
        # The same errors. The second step explores, so the third reaches no earlier pair.
        ("watkins_q_lambda", [0.5 + 0.54 * 1.45, 1.45, 2]),
        # The second error is 2 + 0.9 x 3 = 4.7, against the action chosen.
        ("sarsa_lambda", [0.5 + 0.54 * 2.35 + 0.54**2 * 2, 2.35 + 0.54 * 2, 2]),
    ],
)
def test_updates(algorithm, expected):
    learner = make_learner(resolve(algorithm=algorithm, step_size=0.5))
    learner.update(0, cost=1, chosen_value=0, best_value=0)
    learner.update(1, cost=2, chosen_value=3, best_value=1)
    learner.update(2, cost=4, chosen_value=0, best_value=0)
    assert learner.q[:3] == pytest.approx(expected)


def step(learner, *, departed):
    learner.q = [1.0] * learner.pairs
    learner.begin(0)
    learner.act(Observation(0.9, 0, 0, None, None, None))
    learner.act(Observation(1.0, 0, 0, None, None, None, cost=3, departed=departed))
    return max(learner.q)


def test_only_a_departure_is_terminal():
    learner = make_learner(resolve(algorithm="q_learning", step_size=1))
    assert (step(learner, departed=True), step(learner, departed=False)) == pytest.approx((3, 3.9))


def test_a_discarded_episode_leaves_no_trace():
    learner = make_learner(resolve(algorithm="sarsa_lambda"))
    step(learner, departed=True)
    learner.discard()
    assert not any(learner.q)


@pytest.mark.parametrize("algorithm", BASELINES)
def test_learns_the_task(algorithm):
    assert evaluate(train(algorithm).policy).success_rate > 0.9
