"""Where obstacles are placed, and when they are forgotten."""

from math import inf, nan

import numpy as np
import pytest

from support.watched import CLEAR, Watched, post
from tmpi_control.geometry import Pose


def seconds_until_forgotten(robot, ranges, **how):
    start = robot.now
    while len(robot.remembered()) and robot.now < start + 20:
        robot.keeps_seeing(ranges, 0.1, **how)
    return inf if len(robot.remembered()) else robot.now - start


def wide(distance):
    return np.where(abs(np.arange(360) - 180) > 176, distance, CLEAR)


@pytest.mark.parametrize(
    ("distance", "then", "how", "seconds"),
    [
        (1, CLEAR, {}, 1),
        (1, wide(inf), {}, 2),
        (1, wide(nan), {}, 2),
        (1, wide(0.1), {}, inf),  # It is behind a part of the robot.
        (1, CLEAR[:180], {"first": 90}, inf),
        (1, CLEAR, {"mounting": (0, 0, 0, 0, 0.6)}, inf),  # A higher laser looks over it.
        (0.25, wide(inf), {"mounting": (0.1, 0, 0, 0)}, inf),  # It may be in the blind zone.
        (0.25, CLEAR, {"mounting": (0.1, 0, 0, 0)}, 1),
    ],
)
def test_an_obstacle_is_kept_until_its_place_is_seen_to_be_free(distance, then, how, seconds):
    robot = Watched().sees(post(0, distance))
    assert seconds_until_forgotten(robot, then, **how) == pytest.approx(seconds, abs=0.11)


def test_an_obstacle_out_of_sight_is_named_as_such_and_goes_at_the_users_word():
    robot = Watched(robot_rear=0.6).sees_post_at(-0.5 - 0.22j)
    assert robot.keeps_seeing(CLEAR[:180], 3, first=-90).passes((0, 1)) == (0, 0)
    assert "call clear_obstacles" in robot.guard.state(robot.now).obstacle
    robot.guard.clear_obstacles()
    assert robot.passes((0, 1)) == (0, 0)  # Nothing is known until the next scan.
    assert robot.keeps_seeing(CLEAR[:180], 0.1, first=-90).passes((0, 1)) == (0, 1)


def test_an_obstacle_that_has_flickered_is_kept_for_longer():
    robot = Watched().sees(wide(1)).keeps_seeing(CLEAR, 0.3).keeps_seeing(wide(1), 0.1)
    assert seconds_until_forgotten(robot, CLEAR) == pytest.approx(1 + 5 * 0.3, abs=0.11)


@pytest.mark.parametrize(
    ("age", "time_increment", "distance"),
    [(0, 0, 2), (0.3, 0, 1.85), (0.4, 0.001, 1.89), (-0.05, 0, 2.025), (-1, 0, 2.025), (500, 0, 2)],
)
def test_a_return_is_placed_by_the_pose_at_the_time_of_its_ray(age, time_increment, distance):
    robot = Watched(speed=0.5).moves(0.5, 0, seconds=1)
    origin = ("scan", "laser", round((robot.now - age) * 1e9))
    robot.sees(post(180, 2), origin=origin, first=-180, time_increment=time_increment)
    assert robot.remembered() == pytest.approx([distance], abs=1e-3)


def test_a_scan_that_is_either_very_late_or_of_another_clock_is_placed_both_ways():
    robot = Watched(speed=0.5).moves(0.5, 0, seconds=2)
    robot.sees(post(0, 2), origin=("scan", "laser", round((robot.now - 1) * 1e9)))
    assert np.sort(robot.remembered()) == pytest.approx([1.5, 2])


def test_a_late_scan_of_a_turning_robot_is_turned_back():
    robot = Watched().moves(0, 1, seconds=1)
    [point] = robot.sees(post(0, 1), origin=("s", "l", round((robot.now - 0.3) * 1e9))).remembered()
    assert np.angle(point) == pytest.approx(-0.3)


@pytest.mark.parametrize("gap", [0, 0.6])
def test_obstacles_stay_with_the_floor_when_the_odometry_is_reset(gap):
    robot = Watched().sees(post(90, 1)).moves(0.2, 0, seconds=1)
    robot.pose, robot.now = Pose(0.0, 0.0, 0.0), robot.now + gap
    assert robot.moves(0, 0, seconds=0.05).remembered() == pytest.approx([-0.2 + 1j])


def test_the_edge_of_the_field_erases_nothing_that_it_crosses():
    robot, bearings = Watched(), np.radians(np.arange(5, 91))
    for _ in range(100):
        robot.moves(0.1, 0, seconds=0.1).sees(0.3 / np.sin(bearings), first=5)
    behind = np.sort(robot.remembered().real[robot.remembered().real < 0])
    assert (behind[0], np.diff(behind).max()) == pytest.approx((-0.98, 0.02), abs=0.025)


def test_memory_stays_small_however_long_a_noisy_laser_runs():
    robot, random = Watched(speed=2), np.random.default_rng(0)
    for _ in range(200):
        robot.moves(0.1, 0.3, seconds=0.1).sees(random.normal(3, 0.03, 360))
    assert 100 < len(robot.remembered(inf)) < 2000
