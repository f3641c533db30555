from math import exp

import numpy as np
import pytest
from scipy import stats

from tmpi_control.geometry import STOP, Command, relative_to
from tmpi_control.settings import resolve
from tmpi_control.sim.robot import SimulatedRobot


def steps(command, count, **settings):
    """Return each step's motion as seen from the pose before it."""
    robot, seen = SimulatedRobot(resolve(**settings)), []
    for _ in range(count):
        before = robot.pose
        robot.step(command)
        seen.append(relative_to(before, robot.pose))
    return np.array(seen).T


def test_distance_and_turn_are_scaled_by_independent_uniform_noise_along_an_exact_arc():
    ahead, left, turn = steps(Command(0.4, 5.0), 5000)
    distance = ahead * turn / np.sin(turn)
    for scale in (distance / 0.04, turn / 0.5):
        assert 0.8 <= scale.min() < 0.801
        assert 1.199 < scale.max() <= 1.2
        assert stats.kstest(scale, "uniform", (0.8, 0.4)).pvalue > 0.01
        assert abs(np.corrcoef(scale[1:], scale[:-1])[0, 1]) < 0.04
    assert abs(np.corrcoef(distance, turn)[0, 1]) < 0.04
    assert left == pytest.approx(ahead * np.tan(turn / 2))


def test_dead_time_gain_and_bias():
    traits = {"sim_delay": 0.25, "sim_gain": -0.5, "sim_bias": 0.1}
    turn = steps(Command(0.4, 1.0), 4, speed=0.4, noise=0, **traits)[2]
    assert turn == pytest.approx([0, 0, -0.02, -0.04])


def test_lag_is_first_order():
    turn = steps(Command(0.0, 1.0), 3, noise=0, sim_lag=0.3)[2]
    assert turn.sum() == pytest.approx(0.3 - 0.3 * (1 - exp(-1)))


def test_pose_noise_does_not_accumulate():
    ahead, _, turn = steps(STOP, 3000, sim_position_noise=0.01, sim_yaw_noise=0.02)
    assert (ahead.std(), turn.std()) == pytest.approx((0.01 * 2**0.5, 0.02 * 2**0.5), rel=0.06)
