"""The baselines on an episode worked out by hand. Step size 0.5; traces fade by 0.54."""

import numpy as np
import pytest

from tmpi_control import evaluate, train
from tmpi_control.learning.experience import Observation
from tmpi_control.learning.registry import make_learner
from tmpi_control.settings import resolve

BASELINES = ["q_learning", "watkins_q_lambda", "sarsa_lambda"]
RIGHT, STRAIGHT, LEFT = range(3)
X, Y, Z, OUTSIDE = 0.5, 0.6, 0.7, 1.1  # Offsets.
Q_BEFORE = {X: [1, 20, 30], Y: [6, 4, 5], Z: [8, 9, 7], OUTSIDE: [50, 60, 70]}
# Each state, the cost of reaching it, and any action that exploration forces there.
EPISODE = [(X, 0, None), (Y, 1, None), (Z, 2, RIGHT), (X, 3, None), (OUTSIDE, 4, None)]


def table(learner, rows):
    q = np.zeros((learner.grid.size, 3))
    for delta, row in rows.items():
        q[learner.grid.cell(delta, 0)] = row
    return q.ravel()


def taught(algorithm):
    learner = make_learner(resolve(algorithm=algorithm, step_size=0.5, max_turn_rate=1))
    learner.restore({"q": table(learner, Q_BEFORE)})
    return learner


def drive(learner, episode):
    """Return the turn rates chosen."""
    learner.begin(0)
    turn_rates = []
    for delta, cost, forced in episode:
        learner.explore = lambda greedy, forced=forced: greedy if forced is None else forced
        turn_rates.append(learner.act(Observation(delta, 0, 0, None, None, None, cost, delta > 1)))
    return turn_rates


@pytest.mark.parametrize(
    ("algorithm", "x_right", "y_straight", "z_right"),
    [
        # Errors: 1 + 0.9 x 4 - 1 = 3.6; 2 + 0.9 x 7 - 4 = 4.3, against Z's best action;
        # 3 + 0.9 x 2.8 - 8 = -2.48; and 4 - 2.8 = 1.2, since a departure has no successor.
        ("q_learning", 1 + 1.8 + 0.6, 4 + 2.15, 8 - 1.24),
        # 3.6 and 4.3 again, which brings X to 3.961. Z explores, so the traces are cut before
        # 3 + 0.9 x 3.961 - 8 = -1.4351, and 4 - 3.961 = 0.039.
        (
            "watkins_q_lambda",
            1 + 1.8 + 0.54 * 2.15 + 0.0195,
            4 + 2.15,
            8 - 0.71755 + 0.54 * 0.0195,
        ),
        # 3.6; 2 + 0.9 x 8 - 4 = 5.2, against the action taken, which brings X to 4.204;
        # 3 + 0.9 x 4.204 - 8 = -1.2164; and 4 - 4.02664888, with X's trace replaced by 1.
        (
            "sarsa_lambda",
            1 + 1.8 + 0.54 * 2.6 - 0.54**2 * 0.6082 - 0.01332444,
            4 + 2.6 - 0.54 * 0.6082 - 0.54**2 * 0.01332444,
            8 - 0.6082 - 0.54 * 0.01332444,
        ),
    ],
)
def test_a_whole_episode(algorithm, x_right, y_straight, z_right):
    learner = taught(algorithm)
    assert drive(learner, EPISODE)[:-1] == [-1, 0, -1, -1]
    learner.keep()
    after = Q_BEFORE | {X: [x_right, 20, 30], Y: [6, y_straight, 5], Z: [z_right, 9, 7]}
    assert learner.knowledge()["q"] == pytest.approx(table(learner, after))


def test_watkins_keeps_its_traces_when_exploration_picks_an_action_as_good_as_the_best():
    learner = taught("watkins_q_lambda")
    # Nothing is known at 0.9. The errors are 1 + 0 - 1 = 0, and 4.
    drive(learner, [(X, 0, None), (0.9, 1, LEFT), (OUTSIDE, 4, None)])
    after = Q_BEFORE | {X: [1 + 0.54 * 2, 20, 30], 0.9: [0, 0, 2]}
    assert learner.q == pytest.approx(table(learner, after))


@pytest.mark.parametrize("algorithm", BASELINES)
def test_nothing_reaches_back_into_the_episode_before(algorithm):
    learner = taught(algorithm)
    drive(learner, [(X, 0, None), (Y, 1, None)])
    drive(learner, [(Z, 0, None), (OUTSIDE, 4, None)])
    after = Q_BEFORE | {X: [2.8, 20, 30], Z: [8, 9, 5.5]}
    assert learner.q == pytest.approx(table(learner, after))


def test_an_episode_counts_only_once_it_is_kept():
    learner = taught("sarsa_lambda")
    for _ in range(2):
        drive(learner, EPISODE)
        policy = learner.policy()
        assert [policy.turn_rate(delta, 0) for delta in (X, Y, Z)] == [-1, 0, 1]
        assert [policy.value(delta, 0) for delta in (X, Y, Z)] == [1, 4, 7]
        learner.discard()
        assert learner.q == list(table(learner, Q_BEFORE))


def test_a_new_learner_knows_nothing_and_its_policy_is_repeatable():
    first, second = (make_learner(resolve(algorithm="q_learning")) for _ in range(2))
    assert not first.knowledge()["q"].any()
    np.testing.assert_equal(first.policy().tables(), second.policy().tables())


def test_a_table_of_another_size_is_refused():
    with pytest.raises(ValueError, match="size 5"):
        taught("q_learning").restore({"q": np.zeros(5)})


def test_ties_are_broken_at_random_among_the_best():
    learner = taught("q_learning")
    learner.restore({"q": table(learner, {X: [1, 2, 1]})})
    assert {drive(learner, [(X, 0, None)])[0] for _ in range(30)} == {-1, 1}


@pytest.mark.parametrize("exploration", ["paper", "tuned"])
@pytest.mark.parametrize("algorithm", BASELINES)
def test_learns_the_task(algorithm, exploration):
    assert evaluate(train(algorithm, exploration=exploration).policy).success_rate > 0.9
