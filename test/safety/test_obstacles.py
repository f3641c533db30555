"""From scans to what the guard lets through."""

from math import inf, nan, pi, radians

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from plant.laser import ranges_to_wall
from tmpi_control.geometry import STOP, Command, Pose, along_arc
from tmpi_control.safety.guard import Guard
from tmpi_control.safety.lasers import Origin
from tmpi_control.safety.needs import Needs
from tmpi_control.safety.scan import Scan, view_of
from tmpi_control.settings import resolve
from tmpi_control.transforms import Transform

AHEAD, BACK, SPIN = Command(0.2, 0), Command(-0.2, 0), Command(0, 1)
CENTRED = (0, 0, 0, 0)
CLEAR = np.full(360, inf)


def post(bearing, distance):
    ranges = CLEAR.copy()
    ranges[bearing % 360] = distance
    return ranges


class Watched:
    """A started guard, whose odometry and controller are always well."""

    def __init__(self, may_slow=False, **settings):
        self.guard = Guard(resolve("follow", speed=0.2, **settings), may_slow=may_slow)
        self.guard.start(0)
        self.now, self.pose = 0.0, Pose(0, 0, 0)

    def sees(self, ranges, mounting=CENTRED, origin=("scan", "laser"), range_min=0.05, first=0):
        if mounting:
            x, y, roll, yaw = mounting
            quaternion = Rotation.from_euler("xyz", (roll, 0, yaw)).as_quat()
            mounting = Transform.of(np.array([x, y, 0.2, *quaternion]))
        scan = Scan(np.array(ranges, dtype=float), radians(first), radians(1), range_min, 12)
        self.guard.saw_odometry(self.now, self.pose)
        view = view_of(scan, mounting, self.guard.footprint, 0.1)
        self.guard.saw_scan(self.now, Origin(*origin), view)
        return self

    def passes(self, command):
        self.guard.saw_odometry(self.now, self.pose)
        self.guard.request(self.now, command)
        return self.guard.output(self.now)


@pytest.mark.parametrize(
    "mounting", [CENTRED, (0, 0, 0, pi), (0.15, 0.1, 0, 1.6), (-0.15, 0.05, pi, 1.0)], ids=str
)
@pytest.mark.parametrize("command", [AHEAD, BACK, Command(0.2, 0.08)], ids=str)
def test_any_mounting_ends_the_same_way_before_a_wall(mounting, command):
    robot, wall = Watched(may_slow=True), np.copysign(1, command.speed)
    for _ in range(300):
        speed, turn_rate = robot.sees(ranges_to_wall(wall, robot.pose, mounting), mounting).passes(
            command
        )
        robot.pose = along_arc(robot.pose, speed * 0.05, turn_rate * 0.05)
    assert 0.26 < abs(wall - robot.pose.x) < 0.32
    assert robot.guard.state(0).obstacle == "an obstacle is in the way"


def test_an_upside_down_laser_has_left_and_right_swapped():
    robot = Watched().sees(post(45, 0.36), (0, 0, pi, 0))
    assert robot.passes(Command(0.2, 1)) == (0.2, 1)
    assert robot.passes(Command(0.2, -1)) == STOP


def test_with_an_unknown_mounting_it_looks_all_round():
    assert Watched().sees(post(180, 0.4), None).passes(AHEAD) == STOP
    assert Watched().sees(post(180, 0.6), None).passes(AHEAD) == AHEAD


def test_an_obstacle_ahead_leaves_every_other_way_open():
    robot = Watched().sees(post(0, 0.3))
    assert [robot.passes(c) for c in (AHEAD, SPIN, BACK)] == [STOP, SPIN, BACK]
    assert robot.sees(post(0, 0.42)).passes(Command(0.2, 1)) == (0.2, 1)


def test_the_corners_of_a_long_robot_are_watched_on_the_spot():
    robot = Watched(robot_rear=0.5).sees(post(-120, 0.4))
    assert [robot.passes(c) for c in (AHEAD, SPIN, Command(0, -1))] == [AHEAD, STOP, (0, -1)]


def test_a_robot_that_is_slow_to_obey_is_stopped_sooner():
    robot = Watched().sees(post(0, 0.6))
    assert robot.passes(AHEAD) == AHEAD
    robot.guard.needs = Needs(0.2, delay=2.0)
    assert robot.passes(AHEAD) == STOP


def test_it_does_not_go_where_no_laser_looks():
    robot = Watched().sees(CLEAR[:180], first=-90)
    assert [robot.passes(c) for c in (AHEAD, BACK)] == [AHEAD, STOP]
    assert "no laser looks behind" in robot.guard.state(0).obstacle
    masked = np.where(abs(np.arange(360) - 180) < 70, nan, 3.0)
    assert [robot.sees(masked).passes(c) for c in (AHEAD, BACK)] == [AHEAD, STOP]


@pytest.mark.parametrize(
    "ranges", [[], [nan] * 360, [0] * 360, [0.01] * 360, [65.535] * 360, [-1, nan, 0]], ids=len
)
def test_a_scan_without_a_valid_range_is_no_clear_way(ranges):
    robot = Watched().sees(CLEAR).sees(ranges)
    assert robot.passes(AHEAD) == STOP
    assert "valid range" in robot.guard.stop_reason(0)
    assert robot.sees(CLEAR).passes(AHEAD) == AHEAD


@pytest.mark.parametrize(("reading", "passed"), [(0, AHEAD), (nan, AHEAD), (-inf, STOP)])
def test_no_return_is_clear_but_too_near_is_not(reading, passed):
    assert Watched().sees(post(0, reading)).passes(AHEAD) == passed


@pytest.mark.parametrize("too_near", [0, nan, inf, -inf])
def test_a_depth_camera_must_see_beyond_its_blind_zone(too_near):
    def passed(middle, width):
        ranges = np.full(60, 3.0)
        ranges[30 - width : 30 + width] = middle
        return Watched().sees(ranges, range_min=0.6, first=-30).passes(AHEAD)

    assert [passed(2.0, 10), passed(0.7, 10), passed(too_near, 10)] == [AHEAD, STOP, STOP]
    assert passed(nan, 1) == AHEAD


SECOND_LASERS = {
    "topic": lambda k: [("front", "laser"), ("rear", "laser")],
    "frame": lambda k: [("scan", "front"), ("scan", "rear")],
    "count": lambda k: [("scan", "laser", 0, k + 1), ("scan", "laser", 0, k + 1)],
    "later count": lambda k: [("scan", "laser", 0, k + 1), ("scan", "laser", 0, k + 500)],
}


@pytest.mark.parametrize("origins", SECOND_LASERS.values(), ids=SECOND_LASERS)
def test_a_second_laser_neither_erases_an_obstacle_nor_hides_a_death(origins):
    robot = Watched()
    for k in range(40):
        robot.now = k / 10
        if k < 20:
            robot.sees(post(0, 0.3) if k < 10 else CLEAR, origin=origins(k)[0])
        passed = robot.sees(CLEAR, origin=origins(k)[1]).passes(AHEAD)
        assert passed == (STOP if k < 10 or k > 30 else AHEAD) or k in (29, 30)
    assert "no laser scan" in robot.guard.stop_reason(robot.now)


def test_publishers_that_cannot_be_told_apart_are_not_trusted():
    robot = Watched().sees(CLEAR)
    robot.guard.lasers.expect("scan", 2)
    assert robot.passes(AHEAD) == STOP


def test_a_restarted_laser_is_no_second_one_but_a_repeated_stamp_is_no_scan():
    robot = Watched()
    for k in range(30):
        robot.now = k / 10
        assert robot.sees(CLEAR, origin=("scan", "l", k + 1, k % 15 + 1)).passes(AHEAD) == AHEAD
    assert robot.sees(CLEAR, origin=("scan", "l", 30, 16)).passes(AHEAD) == STOP
