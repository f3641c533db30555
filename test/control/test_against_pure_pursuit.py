"""Learned at the default speed, and then following at full speed, on robots with physics."""

import pytest

from support.contest import best_pursuit, lap
from support.courses import arcs
from support.rigs import following_learner, learning_rig


def contest(make_robot, course, guess, **limits):
    learned = learning_rig(make_robot()).run()
    assert learned.seconds < 90
    assert learned.furthest() < 1.5
    policy = learned.learner.policy()
    ours = lap(make_robot, course, learner=following_learner(learned), **limits)
    theirs = best_pursuit(
        make_robot, course, guess, (), policy=policy, controller="pure_pursuit", **limits
    )
    assert ours.seconds < 1.15 * theirs.seconds
    assert ours.miss < 0.01
    assert ours.chatter < 0.05
    assert theirs.error < 0.05
    return ours.error / theirs.error, policy.model


@pytest.mark.parametrize("delay", [0.1, 0.4])
def test_on_mujoco_it_has_a_third_of_the_error(mujoco_robot, delay):
    assert contest(lambda: mujoco_robot(delay), arcs(2, size=0.6), 0.15)[0] < 1 / 3


@pytest.mark.parametrize(
    ("model", "pose", "delay"), [("diff_drive", "wheels", 0.3), ("diff_drive_skid", "true", 0.1)]
)
def test_on_gazebo_it_has_half_the_error_and_finds_the_robots_limits(
    gazebo_robot, model, pose, delay
):
    ratio, found = contest(
        lambda: gazebo_robot(model, pose, delay), arcs(2, size=1.5), 0.4, speed=0.5, max_turn_rate=1
    )
    assert ratio < 0.5
    assert found.turn.dead_time == pytest.approx(delay, abs=0.03)
    assert found.turn.acceleration == pytest.approx(2, rel=0.1)
