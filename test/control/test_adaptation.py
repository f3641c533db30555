"""Learning while following, on the MuJoCo robot with noisy odometry."""

from math import inf

import pytest

from support.upsets import CHANGES, DISTURBANCES, recovery


@pytest.fixture
def make_robot(mujoco_robot):
    return lambda: mujoco_robot(delay=0.2, lag=0.1, weak=0.95, noise=(0.0005, 0.003))


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_robot_is_noticed_and_learned_within_20_s(make_robot, change):
    seen = recovery(make_robot, CHANGES[change])
    assert seen.after < 1.5 * seen.before
    assert seen.told_after_s < 20


@pytest.mark.parametrize("disturbance", DISTURBANCES)
def test_a_passing_disturbance_teaches_nothing(make_robot, disturbance):
    seen = recovery(make_robot, DISTURBANCES[disturbance])
    assert (seen.told_after_s, seen.learned_from_s) == (inf, 0)
    assert seen.after < 1.5 * seen.before
