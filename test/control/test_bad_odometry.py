"""A pose that is frozen, or as noisy as a beacon's."""

from math import dist

import numpy as np
import pytest

from support.rigs import OwnSimulator, following_rig, learning_rig
from tmpi_control import load_policy
from tmpi_control.geometry import Pose, placed_in


def freeze(rig, noise=0.0):
    """Let the stamps go on with the present pose, and return how far the robot then drives."""
    (x, y, yaw), first, random = rig.robot.sensed_pose(), len(rig.track), np.random.default_rng(0)
    rig.sense = lambda time, _: (time + 1, Pose(*random.normal((x, y), noise), yaw))
    rig.run(300)
    halts = rig.halts.copy()
    rig.halts.clear()
    rig.run(3).halts[:0] = halts
    return np.hypot(*np.diff(np.array(rig.track[first - 1 :])[:, :2], axis=0).T).sum()


@pytest.mark.parametrize("to_go", [0.6, 0.1, 0.03, 0.012])
@pytest.mark.parametrize("noise", [0, 0.001])
@pytest.mark.parametrize("has_model", [True, False])
def test_a_follower_with_a_frozen_pose_gives_up_within_a_quarter_metre(
    robot_policy, to_go, noise, has_model
):
    policy = load_policy(robot_policy) if has_model else None
    rig = following_rig(OwnSimulator(), [(0, 0), (1, 0)], policy, speed=0.12)
    rig.run(until=lambda: rig.track and rig.track[-1].x > 1 - to_go)
    assert freeze(rig, noise) < 0.25
    assert rig.halts or rig.loop.done


@pytest.mark.parametrize("delay", [0.1, 0.8])
@pytest.mark.parametrize("seconds", range(1, 70, 4))
def test_a_learner_with_a_frozen_pose_stays_in_the_arena_however_often_it_is_started(
    seconds, delay
):
    rig = learning_rig(OwnSimulator(sim_delay=delay), arena_radius=1, episodes=30).run(seconds)
    assert not rig.halts
    assert freeze(rig) < 0.25
    for _ in range(12):
        rig.halts.clear()
        rig.driver.hold("")
        assert rig.run(60).halts
    assert rig.furthest() < 1


def test_a_pose_that_catches_up_does_not_move_the_arena():
    rig = learning_rig(OwnSimulator(), exercise=False, episodes=30).run(3)
    centre, sense = rig.arena.centre, rig.sense
    freeze(rig)
    rig.halts.clear()
    rig.sense = sense
    assert dist(rig.run(1).arena.centre[:2], centre[:2]) < 0.01


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("radius", [1.0, 1.5])
def test_with_two_centimetres_of_noise_it_learns_and_stays_inside(seed, radius):
    robot = OwnSimulator(sim_position_noise=0.02, sim_yaw_noise=0.01, seed=seed)
    rig = learning_rig(robot, arena_radius=radius, episodes=10, seed=seed).run()
    assert (rig.loop.done, rig.halts) == (True, [])
    assert not any("jump" in result.reason or "robot d" in result.reason for result in rig.results)
    assert sum(result.outcome == "success" for result in rig.results) >= 8
    assert rig.furthest() < radius
    turn = rig.learner.policy().model.turn
    assert (turn.delay, turn.gain) == pytest.approx((0.2, 0.88), abs=0.05)


def test_a_real_jump_is_still_noticed_in_that_noise():
    rig = following_rig(OwnSimulator(sim_position_noise=0.02), [(0, 0), (9, 0)]).run(20)
    assert not rig.halts
    rig.sense = lambda time, pose: (time + 1, placed_in(Pose(0, 0.4, 0), pose))
    assert "jumped" in rig.run(1).halts[0]


@pytest.mark.parametrize(("keeps_yaw", "furthest"), [(False, 0.25), (True, 0.33)])
def test_sending_the_goal_again_and_again_drives_no_further_blind(keeps_yaw, furthest):
    rig = following_rig(OwnSimulator(), [(0, 0), (9, 0)], speed=0.12).run(3)
    frozen = rig.track[-1]
    rig.sense = lambda time, pose: (time + 1, frozen._replace(yaw=pose.yaw * keeps_yaw))
    for _ in range(12):
        rig.run(20).send([(0, 0), (9, 0)])
    assert rig.halts
    assert dist(rig.track[-1][:2], frozen[:2]) < furthest
