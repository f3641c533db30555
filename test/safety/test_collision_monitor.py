"""The speeds and the areas that the collision monitor allows, worked out by hand."""

from math import inf, sqrt

import numpy as np
import pytest

from support.watched import CLEAR, Watched, post
from tmpi_control.geometry import Command

# Before the robot has shown anything: 0.5 s of delay, 0.35 s of hold, 0.25 m/s², a gain of 1.3.
FRESH = {"speed": 1.0, "max_delay": 0.5, "robot_radius": 0.3}


def safe_speed(way):
    lost = 0.25 * 0.85
    return (sqrt(lost**2 + 2 * 0.25 * way) - lost) / 1.3


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("way", [0.2, 1, 3])
def test_the_robot_may_go_as_fast_as_lets_it_stop_short_by_the_stop_distance(way, direction):
    monitor = Watched(**FRESH).sees_post_at(direction * (0.3 + 0.1 + way)).monitor
    assert monitor.check(Command(direction, 0)).share == pytest.approx(safe_speed(way), abs=0.04)
    limits = monitor.speed_limits(direction * np.array([0j, 9]), np.zeros(2), direction)
    assert limits == pytest.approx([safe_speed(way), inf])


@pytest.mark.parametrize(("gap", "speed"), [(0.01, 0), (0.035, 0.3), (0.075, 0.7), (0.11, 1)])
def test_the_margin_at_the_side_grows_with_the_speed(gap, speed):
    robot = Watched(**FRESH, robot_front=0.3).sees_post_at(0.33 + 1j * (0.3 + gap))
    assert robot.monitor.check(Command(1, 0)).share == pytest.approx(speed, abs=0.04)


def test_what_is_inside_the_margin_stops_only_a_move_that_brings_it_nearer():
    robot = Watched(**FRESH).sees_post_at(0.305 * np.exp(1j))
    assert robot.allows((0.1, 0), (-0.1, 0), (0, 1)) == [False, True, True]


def test_commands_in_flight_count():
    robot = Watched(**FRESH).sees(post(0, 1))
    assert robot.allows((0.1, 0)) == [True]
    assert robot.moves(0, 0, 0.1, told=(1, 0)).moves(0, 0, 0.1, (0, 0)).allows((0.1, 0)) == [False]
    assert robot.moves(0, 0, 1).allows((0.1, 0)) == [True]


def test_however_quick_the_robot_has_been_it_may_take_max_delay_to_obey():
    robot = Watched(speed=1, robot_radius=0.3).moves(1, 0, 2, told=(1, 0))
    robot.moves(0.1, 0, 0.5, told=(0.1, 0))
    response = robot.monitor.response
    assert (response.delay, response.braking[0] > 2) == (0.1, True)
    share = robot.moves(0.1, 0, 1).sees(post(0, 0.9)).monitor.check(Command(1, 0)).share
    assert share * response.speed_gain == pytest.approx(0.5, abs=0.04)


def test_motion_that_nobody_commanded_counts():
    assert Watched(**FRESH).moves(0.8, 0, 1).sees(post(0, 1.5)).allows((0.1, 0)) == [False]


def turned(gain, **settings):
    """Return a robot that has shown which way it turns."""
    robot = Watched(**FRESH, **settings).moves(0, 0, 0.1, told=(0, 0.5))
    return robot.moves(0, 0.5 * gain, 2).moves(0, 0.5 * gain, 0.1, (0, 0)).moves(0, 0, 2)


def test_both_sides_are_watched_until_the_robot_has_shown_which_way_it_turns():
    robots = Watched(**FRESH, robot_rear=0.8), *(turned(g, robot_rear=0.8) for g in (1, -1))
    allowed = [robot.sees_post_at(-0.7 - 0.4j).allows((0, 0.5), (0, -0.5)) for robot in robots]
    assert allowed == [[False, False], [False, True], [True, False]]


def test_a_stop_may_leave_a_curve_on_either_side():
    straight_on, inside, outside = 1.0, 0.35 + 0.55j, 0.6 - 0.5j
    allowed = [turned(1).sees_post_at(p).allows((0.5, 0.5)) for p in (straight_on, inside, outside)]
    assert allowed == [[False], [False], [True]]


def test_a_thin_post_is_met_however_fast_the_robot_and_long_the_steps():
    for distance in np.linspace(2, 10, 17):
        robot = Watched(speed=5, robot_radius=0.05).sees(post(0, distance))
        assert robot.allows((5, 0.01)) == [False]


def test_a_remembered_point_gets_more_room_the_further_the_robot_has_gone_since():
    robot = Watched(**FRESH).sees(post(90, 1)).moves(0.5, 0, 2)
    near = robot.monitor._near
    assert near.drift[abs(near.points) < 2] == pytest.approx([0.01])


def test_with_nothing_near_all_is_allowed():
    assert Watched(**FRESH).sees(CLEAR).allows((1, 1), (-1, 1), (0, 1)) == [True] * 3
