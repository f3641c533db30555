"""Closed loops among obstacles, on a robot and a laser that share no code with the package."""

import math
from dataclasses import replace

import numpy as np
import pytest

from plant.laser import Laser
from plant.rolling_robot import RollingRobot, Traits
from plant.world import Body, World, box
from support.guarded import Guarded, learned_before_a_load
from support.scenes import run_scene
from tmpi_control.geometry import STOP

pytestmark = pytest.mark.slow
DISC, LONG_TAIL, CRATE = Body(0.18), Body(0.25, 0.2, 0.9), Body(0.25, 0.5, 0.5)
ROOM = box(0, 11, 11)
SLOW_LASER = Laser(rate=5, sweep_time=0.2, latency=0.05, noise=0.01)
AHEAD = [(0, 0), (4, 0)]
THIN_POST_SEEN_ONCE = 20425
WHEELS_OUT_OF_STEP = 484, 528, 588, 821, 10457
"""Scenes in which weak brakes at each wheel make a turn of a drive, or a drive of a turn."""


def scene(body=DISC, laser=SLOW_LASER, posts=(), walls=(), start=(0, 0, 0), speed=0.3, **traits):
    robot = RollingRobot(Traits(**traits), start)
    return Guarded(robot, body, laser, World(posts, [*ROOM, *walls]), speed=speed)


def policy_of(rig):
    return learned_before_a_load(rig.robot.traits, rig.settings.speed)


@pytest.mark.parametrize("sees_past", [False, True])
@pytest.mark.parametrize("dropouts", [0.2, 0.5, 0.7])
def test_a_post_that_returns_only_at_times_is_never_crept_into(dropouts, sees_past):
    laser = replace(SLOW_LASER, post_dropouts=dropouts, sees_past_dropouts=sees_past)
    rig = scene(laser=laser, posts=[(1.5, 0.03)]).drive((0.3, 0), 60)
    assert 0.09 < rig.clearance < 0.15
    rig.world.posts.clear()
    assert rig.drive((0.3, 0), 14).track[-1][0] > 1.5


@pytest.mark.parametrize("side", [1, -1])
def test_a_tail_is_not_swung_into_a_post_that_has_left_the_lasers_field(side):
    laser = replace(SLOW_LASER, mounting=(0.15, 0, 0), field=math.radians(270), rays=270)
    rig = scene(LONG_TAIL, laser, posts=[(1 + 0.45j * side, 0.03)], odometry_scales=(1, 0.97))
    rig.drive((0.3, 0), 30, until=lambda: rig.track and rig.track[-1][0] > 1.6).drive(STOP, 5)
    assert 0.02 < rig.drive((0, -side), 10).clearance < 0.08
    assert rig.drive((0, side), 1).commands[-1] == (0, side)


@pytest.mark.parametrize("speed", [0.5, 1.1])
@pytest.mark.parametrize("braking", [0.25, 0.4])
@pytest.mark.parametrize("driver", ["reckless", "no policy", "policy"])
def test_weak_brakes_stop_it_short_of_a_wall_whatever_a_policy_says(driver, braking, speed):
    rig = scene(speed=speed, braking=braking, delay=0.2)
    if driver == "reckless":
        rig.drive((speed, 0), 25)
    else:
        rig.follow([(0, 0), (9, 0)], policy_of(rig) if driver == "policy" else None)
    assert 0.09 < rig.clearance < 0.16
    assert max(rig.commands)[0] > min(speed - 0.01, 0.9)
    assert rig.reasons[-1] == "an obstacle is in the way"


def test_braking_that_was_seen_is_relied_on_until_the_robot_may_have_been_loaded():
    rig = scene(start=(-4.5, 0, 0), speed=1.5)
    rig.drive((1.5, 0), 2.5).drive(STOP, 1)
    assert 1.5 < rig.guard.monitor.response.braking[0] < 2.5
    rig.drive(STOP, 1).robot.traits.braking = 0.25
    assert 0.09 < rig.drive((1.5, 0), 25).clearance < 0.16


def test_the_robot_can_stop_within_its_lasers_range():
    rig = scene(laser=replace(SLOW_LASER, range_max=3.5), start=(-4.5, 0, 0), speed=3, braking=0.25)
    assert 0.09 < rig.drive((3, 0), 25).clearance < 0.16


@pytest.mark.parametrize("side", [1, -1])
def test_a_robot_that_turns_the_wrong_way_is_watched_on_that_side(side):
    wall = (-2 + 0.4j * side, 4 + 0.4j * side)
    rig = scene(walls=[wall], turn_gain=-1).drive((0.3, -0.8 * side), 15)
    assert 0.02 < rig.clearance < 0.15
    assert rig.guard.monitor.response.turn_gains[-1] < 0


def test_a_laser_that_understates_its_blind_zone_does_not_lose_a_post_in_it():
    laser = replace(SLOW_LASER, mounting=(0.17, 0, 0), range_min=0.05, blind=0.15)
    rig = scene(laser=laser, posts=[(1.5, 0.02)]).drive((0.3, 0), 30)
    assert 0.09 < rig.clearance < 0.14


@pytest.mark.parametrize("covered_after", [0, 2])
@pytest.mark.parametrize("no_return", [math.inf, math.nan, 0])
def test_a_covered_laser_is_no_clear_way(covered_after, no_return):
    rig = scene(laser=replace(SLOW_LASER, no_return=no_return)).drive((0.3, 0), covered_after)
    rig.laser.ray_dropouts = 1
    rig.drive((0.3, 0), 0.8).drive((0.3, 0), 5)
    assert set(rig.commands[-100:]) == {STOP}
    assert "is it covered?" in rig.reasons[-1]
    rig.laser.ray_dropouts = 0
    assert rig.drive((0.3, 0), 1).commands[-1] == (0.3, 0)


def test_a_robot_may_drive_out_of_sight_of_everything():
    rig = scene(laser=replace(SLOW_LASER, range_max=3.5), start=(-4.5, 0, 0), speed=0.5)
    assert rig.drive((0.5, 0), 12).track[-1][0] > 1
    assert not any(rig.reasons)


@pytest.mark.parametrize("angle", [0, 0.5])
def test_it_slows_for_a_door_and_keeps_off_the_jambs(angle):
    jambs = [*box(2 + 2.35j, 0.1, 4), *box(2 - 2.35j, 0.1, 4)]
    rig = scene(Body(0.22), walls=jambs, speed=1.0, start=(0, -2 * math.tan(angle), angle))
    rig.follow([(0, -2 * math.tan(angle)), (4, 2 * math.tan(angle))], policy_of(rig))
    assert (rig.arrived, rig.interventions, rig.clearance > 0.05) == (True, 0, True)


@pytest.mark.parametrize(("gap", "passes"), [(-0.05, False), (0.01, False), (0.06, True)])
def test_it_passes_a_box_slowly_or_not_at_all(gap, passes):
    rig = scene(walls=box(2 + 1j * (0.18 + gap + 0.15), 0.3, 0.3), speed=0.8)
    rig.follow(AHEAD, policy_of(rig))
    assert (rig.arrived, rig.clearance > 0.015) == (passes, True)
    beside = [c.speed for c, (x, _, _) in zip(rig.commands, rig.track, strict=True) if 1.8 < x < 2]
    assert max(beside, default=0) < 0.55


@pytest.mark.parametrize("start", [(0, 0, 0), (0, 0.015, 0), (0, -0.01, 0.02), (0, 0.005, 0.01)])
@pytest.mark.parametrize("body", [CRATE, Body(0.25, 0.9, 0.1), Body(0.25, 0.1, 0.9)], ids=str)
def test_a_long_robot_drives_a_corridor_that_is_a_little_wider(body, start):
    walls = [(-2 + y, 5 + y) for y in (0.3j, -0.3j)]
    rig = scene(body, replace(SLOW_LASER, noise=0.005), walls=walls, start=start, bias=0.02)
    rig.follow([(0, 0), (3, 0)], policy_of(rig))
    assert (rig.arrived, rig.seconds < 40) == (True, True)
    assert rig.clearance > 0.015


def test_the_robots_own_towers_are_no_obstacles():
    towers = [
        (x + 1j * side * y, 0.006) for x, y in ((0.03, 0.11), (-0.08, 0.09)) for side in (1, -1)
    ]
    rig = scene(laser=replace(SLOW_LASER, mounting=(-0.04, 0, math.pi / 2), towers=towers))
    rig.follow([(0, 0, 0), (1, 0, 0), (0.5, 0, 0), (0.5, 0, 2)], policy_of(rig))
    assert (rig.arrived, any(rig.reasons)) == (True, False)


def test_a_follower_waits_for_as_long_as_its_way_is_blocked_and_says_so():
    rig = scene(posts=[(1.5, 0.2)])
    rig.follow(AHEAD, policy_of(rig), seconds=30, until=lambda: False)
    assert set(rig.reasons[-300:]) == {"an obstacle is in the way"}
    assert np.ptp(rig.track[-300:], axis=0).max() < 0.02
    assert rig.commands[-300:].count(STOP) > 280
    rig.world.posts.clear()
    assert rig.follow(AHEAD).arrived


@pytest.mark.parametrize("seed", [*range(2000, 2020), *WHEELS_OUT_OF_STEP, THIN_POST_SEEN_ONCE])
def test_a_sample_of_the_random_scenes(seed):
    outcome = run_scene(seed)[1]
    assert outcome.clearance > 0
    assert not outcome.stood_in_silence
