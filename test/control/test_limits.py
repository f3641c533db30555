"""Stops, ramps and ceilings, on robots that are learned at the default speed."""

import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from support.courses import arcs, track_error
from support.rigs import OwnSimulator, following_learner, following_rig, learning_rig
from tmpi_control.control.least_squares import constrained_least_squares

CORNER = [(0, 0), (3, 0), (3, 1)]
ROBOTS = {
    "weak brakes": {"sim_acceleration": 1, "sim_braking": 0.5, "sim_turn_acceleration": 2},
    "very weak brakes, late": {"sim_acceleration": 2, "sim_braking": 0.2, "sim_delay": 0.3},
    "deadband": {"sim_deadband": 0.05, "sim_turn_deadband": 0.2},
    "wheel deadband": {"sim_wheel_deadband": 0.04},
    "sluggish": {"sim_delay": 0.5, "sim_lag": 0.3},
    "noisy": {"sim_position_noise": 0.003, "sim_yaw_noise": 0.01},
    "saturating wheel": {"sim_top_wheel_speed": 0.22},
}


@cache
def learned(name):
    return learning_rig(OwnSimulator(**ROBOTS[name])).run()


def following(name, points, **settings):
    learner = following_learner(learned(name))
    return following_rig(OwnSimulator(**ROBOTS[name]), points, learner=learner, **settings)


def assert_stops_on_the_marks(rig):
    x, y, _ = np.array(rig.run(90).track).T
    assert rig.arrived
    assert max(x.max() - 3, y.max() - 1) < 0.03
    assert math.dist((x[-1], y[-1]), CORNER[-1]) < 0.01


@pytest.mark.parametrize("speed", [0.3, 1.5])
@pytest.mark.parametrize("name", ROBOTS)
def test_it_passes_no_corner_or_end_and_stops_on_the_mark(name, speed):
    assert_stops_on_the_marks(following(name, CORNER, speed=speed))


def test_it_gets_past_a_deadband_that_its_model_does_not_know():
    policy = learned("weak brakes").learner.policy()
    assert_stops_on_the_marks(following_rig(OwnSimulator(**ROBOTS["deadband"]), CORNER, policy))


@pytest.mark.parametrize("points", [arcs(0), CORNER, [(0, 0.5), (2, 0.5)]])
def test_commands_keep_to_the_robots_ramps_from_the_first_on(points):
    rig = following("weak brakes", points, speed=0.5, max_turn_rate=1.2).run(60)
    commands = np.array([(0, 0), *(sample[-2:] for sample in rig.samples)])
    speeding, turning = np.diff(commands, axis=0).T / 0.05
    assert rig.arrived
    assert -0.53 < speeding.min() < speeding.max() < 1.05
    assert np.abs(turning).max() < 2.05
    assert (commands[:, 0].min(), commands[:, 0].max()) == pytest.approx((0, 0.5), abs=0.005)
    assert np.abs(commands[:, 1]).max() <= 1.2


def test_a_wheel_is_found_to_saturate_and_then_is_not_asked_for_more():
    rig = following("saturating wheel", arcs(0), speed=0.5).run(90)
    speeds, turn_rates = np.array([sample[-2:] for sample in rig.samples[-300:]]).T
    assert 0.2 < (speeds + 0.08 * np.abs(turn_rates)).max() < 0.23
    assert track_error(rig.track[-300:], arcs(0)) < 0.001


def test_a_new_ceiling_is_met_by_a_ramp():
    rig = following("weak brakes", [(0, 0), (20, 0)], speed=0.2).run(2)
    for speed in (0.8, 0.1):
        rig.loop.speed = speed
        rig.driver.allow_speed(speed)
        assert rig.run(3).samples[-1].speed == pytest.approx(speed, rel=0.01)
    assert np.diff([sample.speed for sample in rig.samples]).min() > -0.53 * 0.05


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_constrained_least_squares_agrees_with_a_general_optimiser(seed):
    random = np.random.default_rng(seed)
    a, b, g = random.normal(size=(9, 4)), 5 * random.normal(size=9), random.normal(size=(12, 4))
    h = -random.uniform(size=12)
    fitting = {"type": "ineq", "fun": lambda x: g @ x - h}
    best = minimize(lambda x: np.sum((a @ x - b) ** 2), np.zeros(4), constraints=fitting, tol=1e-10)
    assert constrained_least_squares(a, b, g, h) == pytest.approx(best.x, abs=1e-4)
