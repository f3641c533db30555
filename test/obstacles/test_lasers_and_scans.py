"""From scans to what the guard lets through."""

from math import inf, nan, pi

import numpy as np
import pytest

from plant.laser import ranges_to_wall
from support.watched import CENTRED, CLEAR, Watched, post
from tmpi_control.geometry import STOP, Command, Pose

AHEAD, BACK, SPIN = Command(0.2, 0), Command(-0.2, 0), Command(0, 1)
ROOM = np.full(360, 3.0)


@pytest.mark.parametrize(
    "mounting", [CENTRED, (0, 0, 0, pi), (0.15, 0.1, 0, 1.6), (-0.15, 0.05, pi, 1.0)], ids=str
)
@pytest.mark.parametrize("command", [AHEAD, BACK, Command(0.2, 0.08)], ids=str)
def test_any_mounting_ends_the_same_way_before_a_wall(mounting, command):
    robot, wall = Watched(may_slow=True), np.copysign(1, command.speed)
    robot.pose = Pose(0, 0, 0)
    for _ in range(200):
        robot.moves(0, 0, seconds=0.05 * (robot.now < 2.01))
        robot.sees(ranges_to_wall(wall, robot.pose, mounting), mounting)
        robot.moves(*robot.passes(command), seconds=0.05)
    assert 0.26 < abs(wall - robot.pose.x) < 0.32
    assert robot.guard.state(robot.now).obstacle == "an obstacle is in the way"


def test_an_upside_down_laser_has_left_and_right_swapped():
    [point] = Watched().sees(post(45, 0.5), (0, 0, pi, 0)).remembered()
    assert np.angle(point, deg=True) == pytest.approx(-45)


def test_with_an_unknown_mounting_it_looks_all_round():
    assert Watched().sees(post(180, 0.4), None).passes(AHEAD) == STOP
    assert Watched().sees(post(180, 0.9), None).passes(AHEAD) == AHEAD


def test_what_was_guessed_before_the_mounting_was_known_is_dropped():
    behind = np.where(abs(np.arange(360) - 180) < 10, 0.4, inf)
    robot = Watched().keeps_seeing(behind, 1, mounting=None)
    assert robot.passes(AHEAD) == STOP
    assert robot.keeps_seeing(behind, 1).passes(AHEAD) == AHEAD


def test_an_obstacle_ahead_leaves_every_other_way_open():
    assert Watched().sees(post(0, 0.3)).allows(AHEAD, SPIN, BACK) == [False, True, True]


def test_it_does_not_go_where_no_laser_looks():
    robot = Watched().sees(CLEAR[:180], first=-90)
    assert [robot.passes(c) for c in (AHEAD, BACK)] == [AHEAD, STOP]
    assert "no laser looks behind" in robot.guard.state(robot.now).obstacle
    masked = np.where(abs(np.arange(360) - 180) < 70, nan, 3.0)
    assert robot.sees(masked).allows(AHEAD, BACK) == [True, False]
    load_in_front = np.where(abs(np.arange(360) - 180) > 150, 0.1, 3.0)
    assert robot.sees(load_in_front).allows(AHEAD, BACK) == [False, True]


@pytest.mark.parametrize("reading", [None, inf, -inf, nan, 0, 0.01, 0.1, 65.535, -1])
def test_a_scan_without_a_return_is_no_clear_way(reading):
    ranges = [] if reading is None else [reading] * 360
    for robot in (Watched(), Watched().sees(ROOM)):
        assert robot.keeps_seeing(ranges, 0.4, range_max=12).passes(AHEAD) == STOP
        assert "no laser" in "".join(robot.guard.state(robot.now)[:2])
        assert robot.keeps_seeing(ROOM, 0.1).passes(AHEAD) == AHEAD


@pytest.mark.parametrize(("degrees", "passed"), [(20, AHEAD), (90, STOP), (340, STOP)])
def test_a_cover_over_a_part_of_the_laser_is_told_from_a_thing_that_has_left(degrees, passed):
    ranges = np.where(abs(np.arange(360) - 180) > 180 - degrees / 2, inf, ROOM)
    assert Watched().sees(ROOM).keeps_seeing(ranges, 3).passes(AHEAD) == passed


def test_a_wall_that_is_left_behind_may_fade_before_the_range_that_the_driver_claims():
    robot = Watched(speed=0.5)
    for metres in np.arange(5, 7, 0.05):
        ranges = ranges_to_wall(-metres, (0, 0, 0), CENTRED)
        robot.moves(0.5, 0, 0.1).sees(np.where(ranges < 6, ranges, inf), range_max=12)
        assert robot.passes(AHEAD) == AHEAD


def test_a_laser_that_has_never_seen_anything_is_not_relied_on_and_stops_nothing():
    robot = Watched().sees(CLEAR[:180], first=-90).sees(inf * CLEAR, origin=("rear", "rear"))
    assert [robot.passes(c) for c in (AHEAD, BACK)] == [AHEAD, STOP]


def test_noise_does_not_make_an_obstacle_of_a_mast_just_inside_the_outline():
    robot, random, allowed = Watched(), np.random.default_rng(0), []
    for _ in range(100):
        allowed += robot.keeps_seeing(post(0, random.normal(0.17, 0.01)), 0.1).allows(AHEAD)
    assert all(allowed[5:])


@pytest.mark.parametrize(("reading", "passed"), [(0, AHEAD), (nan, AHEAD), (-inf, STOP)])
def test_no_return_is_clear_but_too_near_is_not(reading, passed):
    assert Watched().sees(post(0, reading), (0.18, 0, 0, 0)).passes(AHEAD) == passed


def test_the_towers_of_a_simulated_turtlebot_4_are_no_obstacles():
    ranges = CLEAR.copy()
    for bearing in (58, 112, -112, -58):
        ranges[np.arange(bearing - 4, bearing + 5) - 90] = -inf
    robot = Watched(config="turtlebot4").sees(ranges, (-0.04, 0, 0, pi / 2), range_min=0.164)
    assert robot.allows(AHEAD, BACK, SPIN, (0.1, 1)) == [True] * 4
    assert not len(robot.remembered())


@pytest.mark.parametrize("too_near", [0, nan, inf, -inf])
def test_a_depth_camera_must_see_beyond_its_blind_zone(too_near):
    def passed(middle, width):
        ranges = np.full(60, 3.0)
        ranges[30 - width : 30 + width] = middle
        return Watched().sees(ranges, range_min=0.6, first=-30).passes(AHEAD)

    assert [passed(2.0, 10), passed(0.65, 10), passed(too_near, 10)] == [AHEAD, STOP, STOP]
    assert passed(nan, 1) == AHEAD


def test_noise_is_averaged_out_of_a_near_wall_but_a_thin_post_stays():
    ranges = np.random.default_rng(0).normal(0.3, 0.01, 360)
    ranges[0] = 0.22
    distances = np.sort(abs(Watched().sees(ranges).remembered()))
    assert distances[0] == pytest.approx(0.22)
    assert distances[1:].std() < 0.006


SECOND_LASERS = {
    "topic": lambda k: [("front", "laser"), ("rear", "laser")],
    "frame": lambda k: [("scan", "front"), ("scan", "rear")],
    "count": lambda k: [("scan", "laser", 0, k + 1), ("scan", "laser", 0, k + 1)],
    "later count": lambda k: [("scan", "laser", 0, k + 1), ("scan", "laser", 0, k + 500)],
}


@pytest.mark.parametrize("origins", SECOND_LASERS.values(), ids=SECOND_LASERS)
def test_a_second_laser_neither_erases_an_obstacle_nor_hides_a_death(origins):
    robot, passed = Watched(), []
    for k in range(60):
        robot.moves(0, 0, seconds=0.1)
        if k < 40:
            robot.sees(post(0, 0.3) if k < 10 else CLEAR, origin=origins(k)[0])
        passed.append(robot.sees(CLEAR, origin=origins(k)[1]).passes(AHEAD))
    assert [set(passed[:12]), set(passed[25:48]), set(passed[51:])] == [{STOP}, {AHEAD}, {STOP}]
    assert "no laser scan" in robot.guard.stop_reason(robot.now)


def test_publishers_that_cannot_be_told_apart_are_not_trusted():
    robot = Watched().sees(CLEAR)
    robot.monitor.lasers.expect("scan", 2)
    assert robot.passes(AHEAD) == STOP


def test_a_restarted_laser_is_no_second_one_but_a_repeated_stamp_is_no_scan():
    robot = Watched()
    for k in range(30):
        robot.moves(0, 0, seconds=0.1)
        assert robot.sees(CLEAR, origin=("scan", "l", k + 1, k % 15 + 1)).passes(AHEAD) == AHEAD
    assert robot.sees(CLEAR, origin=("scan", "l", 30, 16)).passes(AHEAD) == STOP
