"""The guard's distances and speeds, worked out by hand."""

from math import asin, inf, pi

import numpy as np
import pytest

from tmpi_control.geometry import STOP, Command, Pose, along_arc
from tmpi_control.safety.footprint import Footprint
from tmpi_control.safety.kinematics import Car, Differential
from tmpi_control.safety.lasers import Lasers, Origin
from tmpi_control.safety.lookout import Lookout
from tmpi_control.safety.needs import Needs
from tmpi_control.safety.scan import View
from tmpi_control.settings import resolve

ROUND = resolve("follow", robot_radius=0.3, stop_distance=0.1, max_delay=0.5)
DISC = Footprint(ROUND)
BOX = Footprint(resolve("follow", robot_radius=0.3, robot_front=0.4, robot_rear=0.2))
HERE = Pose(0.0, 0.0, 0.0)


def test_clearance_on_each_side():
    points = np.array([1, -1, 1j, -1j, 0.35])
    assert BOX.clearance(points) == pytest.approx([0.6, 0.8, 0.7, 0.7, -0.05])
    assert DISC.clearance(points) == pytest.approx([0.7, 0.7, 0.7, 0.7, 0.05])
    long = Footprint(resolve("follow", robot_radius=0.3, robot_rear=0.4))
    assert long.clearance(points[:2]) == pytest.approx([0.7, 0.6])
    assert (DISC.radius, BOX.radius, long.radius) == pytest.approx((0.3, 0.5, 0.5))


def test_the_pace_is_that_of_the_fastest_part_that_takes_new_room():
    assert [BOX.pace(Command(-0.2, rate)) for rate in (0.1, -3)] == pytest.approx([0.2, 1.5])
    assert DISC.pace(Command(-0.2, 3)) == 0.2


@pytest.mark.parametrize(
    ("footprint", "command", "point", "way"),
    [
        (BOX, (0.2, 0), 1.005 + 0.29j, 0.605),
        (BOX, (0.2, 0), 1 + 0.31j, inf),
        (BOX, (-0.2, 0), -1.005, 0.805),
        (BOX, (0.2, 0), 1.395, 0.995),
        (BOX, (0.2, 0), 1.41, inf),
        (BOX, (0, 2), 0.45j, 0.5 * (pi / 2 - asin(0.3 / 0.45))),
        (DISC, (0.2, 0.4), 0.5 + 0.5j, 0.5 * (pi / 2 - 2 * asin(0.3))),
        (DISC, (0.2, -0.4), 0.5 + 0.5j, inf),
        (DISC, (0.2, 0), 0.25, 0),
        (DISC, (-0.2, 0), 0.25, inf),
    ],
)
def test_the_free_way_is_at_most_a_centimetre_short_and_never_long(footprint, command, point, way):
    free = footprint.free_way(np.array([point], complex), Command(*command), furthest=1)
    assert way - 0.01 <= free <= way


def leeway(free, move, *, may_slow=True, delay=0.0):
    """Return what a disc may do with this much free way ahead."""
    lasers = Lasers()
    lasers.see(0, Origin("scan", "laser"), View(np.array([0.3005 + free], complex)), HERE)
    lookout = Lookout(ROUND, Differential(DISC), lasers, may_slow=may_slow)
    return lookout.leeway(Command(*move), Needs(0.8, delay), HERE)


@pytest.mark.parametrize(
    ("free", "move", "how", "expected"),
    [
        # (0.27 - 0.1) m in 0.5 s is 0.34 m/s, and 80% of that is 13 whole steps of 0.02.
        (0.27, (0.5, 0), {}, (0.68, 0.26, False)),
        (0.27, (0.5, 0), {"may_slow": False}, (0.68, 0.26, True)),
        (0.27, (0.3, 0), {"may_slow": False}, (1, 0.26, False)),
        (0.27, (0.5, 0), {"delay": 2}, (0.17, 0.06, False)),
        (0.57, (0.1, 0), {}, (1, 0.74, False)),
        (0.62, (0.1, 0), {}, (1, inf, False)),
        (0.12, (0.5, 0), {}, (0.08, 0.02, False)),
        (0.05, (0.5, 0), {}, (0, 0.02, True)),
        (0.05, (0, 1), {}, (1, inf, False)),
    ],
)
def test_the_safe_speed_uses_up_the_free_way_but_for_the_room_in_the_delay(
    free, move, how, expected
):
    share, advised, obstacle = leeway(free, move, **how)
    assert (share, advised, bool(obstacle)) == pytest.approx(expected, abs=0.015)


def fan(commanded, way=0.0, curvature=0.0, seconds=0.1, **steering):
    """Return the curvatures that are watched after a car has driven an arc."""
    watched, start = [], Pose(2.0, 1.0, 0.5)
    footprint = Footprint(ROUND)
    footprint.free_way_in_fan = lambda points, direction, fan, furthest: watched.extend(fan)
    car = Car(footprint)
    car.see(10, start)
    car.see(10 + seconds, along_arc(start, way, way * curvature))
    car.free_way(np.ones(1), Command(-0.5, -0.5 * commanded), Needs(1, **steering), 1)
    return watched


@pytest.mark.parametrize(
    ("commanded", "how", "expected"),
    [
        (0.25, {}, (-1.5, 1.5)),
        (5, {}, (-1 / 0.3, 1 / 0.3)),
        (0.25, {"steering_gain": -3, "steering_bias": 0.1}, (-0.65, 0.1)),
        (5, {"steering_gain": 3, "steering_bias": -0.1, "turning_radius": 0.5}, (-0.1, 2)),
        (0, {"way": -0.11, "curvature": 1.5, "steering_bias": 0.1}, (0.1, 1.5)),
        (0, {"way": 0.09, "curvature": 1.5}, (0, 0)),
        (0, {"way": 0.03, "curvature": -1.5, "seconds": 1.1}, (-1.5, 0)),
        (0, {"way": 0.01, "curvature": -1.5, "seconds": 1.1}, (0, 0)),
    ],
)
def test_a_cars_fan_holds_straight_the_commanded_and_the_driven_curvature(commanded, how, expected):
    assert fan(commanded, **how) == pytest.approx(expected, abs=0.005)


def test_a_car_that_stands_has_all_the_way():
    assert Car(BOX).free_way(np.array([0.41]), STOP, Needs(1), 1) == inf


@pytest.mark.parametrize("direction", [1, -1])
def test_a_post_between_the_edges_of_a_fan_is_met(direction):
    post, way = np.array([2.0 * direction + 0j]), 1.6 if direction > 0 else 1.8
    # A corner on a slight arc gets there a little sooner than the edge on a straight.
    assert way - 0.06 < BOX.free_way_in_fan(post, direction, (-1, 1), 2) <= way
    assert BOX.free_way_in_fan(post, direction, (-1, 1), 1.5) == inf
    assert BOX.free_way_in_fan(post, direction, (0.5, 1), 2) == inf


@pytest.mark.parametrize("curvature", [-2, 0, 0.5])
def test_a_fan_of_one_arc_overlooks_no_point_beside_it(curvature):
    command = Command(1, curvature)
    for point in np.random.default_rng(0).uniform(-1, 1, (150, 2)) @ [[1], [1j]]:
        stepped = DISC.free_way(point, command, 1)
        assert DISC.free_way_in_fan(point, 1, (curvature, curvature), 1) == stepped
