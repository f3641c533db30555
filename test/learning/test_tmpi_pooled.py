import pytest

from tmpi_control import evaluate, train
from tmpi_control.analysis.optimum import optimal_steps
from tmpi_control.learning.registry import make_learner
from tmpi_control.settings import resolve


@pytest.mark.parametrize("task", ["distance", "tracking"])
@pytest.mark.parametrize(
    "robot",
    [
        {},
        {"sim_gain": -1},
        {"sim_delay": 0.2},
        {"noise": 0.4, "speed": 0.3},
        {"sim_gain": 0.7, "sim_bias": 0.4},
    ],
    ids=str,
)
@pytest.mark.slow
def test_is_reliable_after_3_episodes_and_near_the_optimum_after_10(task, robot):
    assert (
        evaluate(train("tmpi_pooled", task=task, episodes=3, **robot).policy).success_rate >= 0.99
    )
    training = train("tmpi_pooled", task=task, episodes=10, **robot)
    assert all(episode.outcome == "success" for episode in training.episodes[1:])
    steps = evaluate(training.policy, episodes=600).mean_steps
    assert steps <= 1.025 * optimal_steps(training.policy.settings)


def test_it_knows_nothing_before_its_first_episode():
    assert evaluate(make_learner(resolve(algorithm="tmpi_pooled")).policy()).success_rate < 0.1


def test_a_changed_robot_is_learned_afresh():
    train("tmpi_pooled", episodes=20).save("old.npz")
    training = train(resume="old.npz", sim_gain=-1, episodes=6)
    assert training.policy.model.turn.gain == pytest.approx(-1, abs=0.1)
    assert training.episodes[-1].outcome == "success"


def test_the_pool_stays_bounded():
    assert len(train("tmpi_pooled", episodes=120).learner.knowledge()["poses"]) < 1700
