"""Exploration, traces and the choice of action, which the tabular learners share."""

from collections import Counter

import numpy as np
import pytest

from tmpi_control.learning.registry import make_learner
from tmpi_control.learning.tabular import Traces, least_with_random_ties
from tmpi_control.settings import resolve


def epsilons(episodes, **settings):
    learner = make_learner(resolve(**settings))
    return [learner.begin(episode) or learner.epsilon for episode in episodes]


def test_epsilon_is_held_and_then_fades():
    schedule = {"epsilon": 0.8, "epsilon_hold": 2, "epsilon_decay": 0.5}
    assert epsilons(range(5), **schedule) == [0.8, 0.8, 0.8, 0.4, 0.2]


def test_tmpi_explores_only_at_first():
    assert epsilons([0, 200]) == pytest.approx([1, 0], abs=1e-3)


@pytest.mark.parametrize("algorithm", ["q_learning", "watkins_q_lambda", "sarsa_lambda"])
def test_a_baseline_keeps_exploring_unless_it_is_tuned_or_told_otherwise(algorithm):
    first, last = epsilons([0, 499], algorithm=algorithm)
    assert first == last > 0
    assert epsilons([499], algorithm=algorithm, exploration="tuned")[0] < 1e-3
    assert epsilons([0], algorithm=algorithm, epsilon=0) == [0]


def choices(seed):
    learner = make_learner(resolve(epsilon=0.3, seed=seed))
    return [learner.explore(1) for _ in range(3000)]


def test_an_exploring_step_takes_any_action_alike_and_goes_by_the_seed():
    assert Counter(choices(0)) == pytest.approx({0: 300, 1: 2400, 2: 300}, abs=60)
    assert choices(0) == choices(0) != choices(1)


def test_equation_8_restarts_a_trace_at_one():
    traces = Traces(resolve())
    for pair in (7, 8, 9, 7):
        traces.visit(pair)
    assert dict(traces.items()) == pytest.approx({8: 0.54**2, 9: 0.54, 7: 1})


def test_a_trace_is_dropped_only_once_it_is_below_a_millionth():
    traces = Traces(resolve())
    # Pair 0 comes back while it still has a trace, so it is no longer the oldest.
    for pair in (*range(1, 41), 0, *range(41, 50), 0, *range(50, 65)):
        traces.visit(pair)
    # 0.54 ** 22 is 1.3 millionths.
    assert dict(traces.items()) == pytest.approx(
        {pair: 0.54**age for age, pair in enumerate([*range(64, 49, -1), 0, *range(49, 42, -1)])}
    )


def test_equation_16_takes_the_least_q_and_breaks_ties_at_random():
    q = np.array([[2.0, 1, 3]] * 100 + [[0, 5, 0]] * 100)
    actions = least_with_random_ties(q, np.random.default_rng(0))
    assert (set(actions[:100]), set(actions[100:])) == ({1}, {0, 2})
