"""TMPI against examples worked out by hand. Discount 0.9 and lambda 0.6 fade traces by 0.54."""

from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmpi_control import evaluate, train
from tmpi_control.learning.experience import Observation, Trajectory
from tmpi_control.learning.tmpi import Tmpi, Totals, Transition, evaluate_episode
from tmpi_control.settings import resolve

SETTINGS = resolve(departure_cost=4)
A, B, B_LEFT = 0, 4, 5  # Cell 0 turning right; cell 1 going straight, and turning left.
THERE_AND_BACK = [Transition(A, 1, B), Transition(B, 2, A), Transition(A, 3, None)]


def test_equations_6_to_9_with_the_terminal_cost_of_equation_3():
    # Step 1: d = 1, so J(A) = 1.
    # Step 2: d = 2 + 0.9 x 1 = 2.9, so J(B) = 2.9 and J(A) = 1 + 0.54 x 2.9 = 2.566.
    # Step 3 departs. A's mean cost is now 2, so d = 2 + 4 - 2.566 = 3.434. Its trace is 1 again,
    # and it has two visits: J(A) = 2.566 + 3.434 / 2, and J(B) = 2.9 + 0.54 x 3.434.
    estimate = evaluate_episode(THERE_AND_BACK, SETTINGS)
    assert estimate.value == pytest.approx({A: 4.283, B: 4.75436})
    assert estimate.visits == {A: 2, B: 1}
    assert estimate.mean_cost == {A: 2 + 4 / 2, B: 2}
    assert estimate.arrivals == {(A, 1): 1, (B, 0): 1}


def test_each_arrival_counts():
    assert evaluate_episode([Transition(A, 1, A)] * 3, SETTINGS).arrivals == {(A, 0): 3}


def test_equation_6_with_the_sampled_cost():
    # Step 3: d = 3 + 4 - 2.566 = 4.434.
    estimate = evaluate_episode(THERE_AND_BACK, resolve(departure_cost=4, td_cost="sampled"))
    assert estimate.value == pytest.approx({A: 4.783, B: 5.29436})


@pytest.fixture
def totals():
    totals = Totals(6)
    for episode in (THERE_AND_BACK, [Transition(A, 5, B_LEFT)]):
        totals.merge(evaluate_episode(episode, SETTINGS))
    return totals


def test_equation_12_weighs_trajectories_by_their_visits(totals):
    # The second starts from J = 0, by equation 5, so its J(A) = 5, from one visit against two.
    assert totals.value[[A, B]] == pytest.approx([(2 * 4.283 + 5) / 3, 4.75436])
    assert totals.mean_cost[[A, B]] == pytest.approx([(2 * 4 + 5) / 3, 2])
    assert totals.arrivals.tolist() == [[A, 1, 2], [B, 0, 1]]


def test_equation_15_takes_the_same_action_at_the_successor(totals):
    # A led to cell 1 in two of three visits, and out of bounds in the third.
    totals.value[[1, 3]] = 10, 20  # Cell 0 going straight, and cell 1 turning right.
    q = totals.action_values([0, 1], SETTINGS).ravel()
    assert q == pytest.approx([13 / 3 + 0.9 * 2 / 3 * 20, 0, 0, 0, 2 + 0.9 * 10, 0])


def test_equation_15_with_the_policys_action_at_the_successor(totals):
    q = totals.action_values([0, 1], resolve(successor="policy")).ravel()
    assert q == pytest.approx([13 / 3 + 0.9 * 2 / 3 * 4.75436, 0, 0, 0, 2 + 0.9 * 4.522, 0])


def seen(delta, cost=0):
    return Observation(delta, 0, 0, None, None, None, cost, delta > 1)


@pytest.fixture
def learner():
    """Return a learner that has tried each action at an offset of 0.5."""
    learner = Tmpi(resolve(departure_cost=4, max_turn_rate=1, epsilon=0))
    # Left twice to a departure: d = 1 and then 2 + 4, so J is 1 + 0.54 x 6 at 0.5, and 6 at 0.6.
    learner.learn(Trajectory((), [seen(0.5), seen(0.6, 1), seen(1.1, 2 + 4)], [1, 1, 0]))
    learner.learn(Trajectory((), [seen(0.5), seen(0.6, 7)], [-1, 1]))
    learner.learn(Trajectory((), [seen(0.5), seen(0.6, 8)], [0, 1]))
    return learner


def test_whole_episodes_lead_to_the_policy_of_equation_16(learner):
    # At 0.5, Q is 7 to the right, 8 straight on, and 1 + 0.9 x 6 to the left.
    policy = learner.policy()
    assert (policy.turn_rate(0.5, 0), policy.value(0.5, 0)) == pytest.approx((1, 6.4))
    assert (learner.act(seen(0.5)), policy.value(0.6, 0)) == (1, 0)
    assert learner.act(seen(0.6)) != 1  # The untried actions come first.
    # A dear step to the left brings its Q to (1 + 3) / 2 + 0.9 x 6.
    learner.learn(Trajectory((), [seen(0.5), seen(0.6, 3)], [1, 1]))
    assert (learner.act(seen(0.5)), learner.policy().value(0.5, 0)) == (-1, 7)


def test_the_other_form_of_equation_15_follows_the_latest_policy(learner):
    other = Tmpi(resolve(successor="policy", max_turn_rate=1))
    other.restore(learner.knowledge())
    # Mu turns left at 0.5, where J is 4.24. Straight on from 0.4, Q is 1 + 0.9 x 4.24.
    for turn_rate, cost in ((-1, 9), (0, 1), (1, 9)):
        other.learn(Trajectory((), [seen(0.4), seen(0.5, cost)], [turn_rate, 0]))
    assert other.policy().value(0.4, 0) == pytest.approx(4.816)


def test_the_first_policy_is_random_and_goes_by_the_seed():
    first, again, other = (list(Tmpi(resolve(seed=seed)).actions) for seed in (0, 0, 1))
    assert first == again != other
    assert set(first) == {0, 1, 2}


def test_restored_knowledge_is_whole_and_goes_on_counting(learner):
    restored = Tmpi(learner.settings)
    restored.restore(learner.knowledge())
    np.testing.assert_equal(restored.knowledge(), learner.knowledge())
    restored.learn(Trajectory((), [seen(0.5), seen(0.6, 3)], [1, 1]))
    assert sorted(restored.knowledge()["arrivals"][:, 2]) == [1, 1, 2]


@pytest.mark.parametrize(
    "damage",
    [{"arrivals": [[1476, 0, 1]]}, {"arrivals": [[0, 492, 1]]}, {"actions": [3] * 492}],
    ids=["pair", "cell", "action"],
)
def test_knowledge_of_what_does_not_exist_is_refused(learner, damage):
    with pytest.raises(ValueError, match="do not exist"):
        learner.restore(learner.knowledge() | {name: np.array(v) for name, v in damage.items()})


pairs = st.integers(0, 5)
episodes = st.lists(
    st.builds(Transition, pairs, st.floats(0, 10), st.none() | pairs), min_size=1, max_size=8
)


@given(st.lists(episodes, min_size=1, max_size=4))
def test_totals_are_the_plain_means_in_whatever_order_episodes_come(run):
    forwards, backwards = Totals(6), Totals(6)
    for first, last in zip(run, reversed(run), strict=True):
        forwards.merge(evaluate_episode(first, SETTINGS))
        backwards.merge(evaluate_episode(last, SETTINGS))
    assert forwards.value == pytest.approx(backwards.value, abs=1e-9)
    for pair in range(6):
        steps = [step for episode in run for step in episode if step.pair == pair]
        assert forwards.visits[pair] == len(steps)
        assert forwards.mean_cost[pair] == pytest.approx(
            fmean([s.cost + 4 * (s.successor is None) for s in steps] or [0]), abs=1e-9
        )
        arrived = forwards.arrivals[forwards.arrivals[:, 0] == pair, 2].sum()
        assert arrived == sum(step.successor is not None for step in steps)


@pytest.mark.parametrize(("task", "most_steps"), [("distance", 32.5), ("tracking", 35.5)])
def test_learns_the_papers_task(task, most_steps):
    results = [
        evaluate(train(task=task, seed=seed).policy, seed=seed) for seed in range(2000, 2010)
    ]
    assert fmean(result.success_rate for result in results) >= 0.99
    assert fmean(result.mean_steps for result in results) <= most_steps
