"""What the guard lets a car do."""

from math import inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmpi_control.geometry import STOP, Command, Pose, along_arc
from tmpi_control.safety.footprint import Footprint
from tmpi_control.safety.guard import Guard
from tmpi_control.safety.lasers import Origin
from tmpi_control.safety.needs import Needs
from tmpi_control.safety.scan import View
from tmpi_control.settings import resolve
from tmpi_control.vehicle.car import CarModel
from tmpi_control.vehicle.model import VehicleModel

SETTINGS = resolve("follow", config="f1tenth", speed=1.0)
AHEAD, LEFT, RIGHT = Command(1, 0), Command(1, 0.3), Command(1, -0.3)
ORIGIN = Pose(0.0, 0.0, 0.0)


def on_arc(curvature, way=1.2):
    return complex(*along_arc(ORIGIN, way, curvature * way)[:2])


class Guarded:
    """A car's started guard, whose odometry and controller are always well."""

    def __init__(self, may_slow=False, **steering):
        self.guard = Guard(SETTINGS, may_slow=may_slow)
        self.guard.needs = Needs(1.0, **steering)
        self.guard.start(0)
        self.now, self.pose = 0.0, Pose(5.0, 3.0, 2.0)

    def drives(self, speed, curvature, seconds):
        for _ in range(round(seconds / 0.05)):
            self.now += 0.05
            self.pose = along_arc(self.pose, speed * 0.05, speed * curvature * 0.05)
            self.guard.saw_odometry(self.now, self.pose)
        return self

    def passes(self, command, *posts):
        self.guard.saw_odometry(self.now, self.pose)
        self.guard.saw_scan(self.now, Origin("scan", "laser"), View(np.array(posts, complex)))
        self.guard.request(self.now, command)
        return self.guard.output(self.now)


@pytest.mark.parametrize(
    ("asked", "passed"),
    [
        ((0, 1), STOP),
        ((2, 0.6), (1, 0.3)),
        ((-2, 0.6), (-1, 0.3)),
        ((0.5, -2), (0.25, -1)),
        ((inf, 0), STOP),
        ((0.5, nan), STOP),
    ],
)
def test_limits_keep_the_curvature_and_there_is_no_turn_on_the_spot(asked, passed):
    assert Guarded().passes(Command(*asked)) == passed


@given(st.builds(Command, st.floats(), st.floats()))
def test_whatever_is_asked_stays_within_the_limits(command):
    speed, turn_rate = Guarded().passes(command, 0.8 + 0.4j)
    assert abs(speed) <= 1
    assert abs(turn_rate) <= (1 if speed else 0)


def test_slowing_before_an_obstacle_keeps_the_curvature():
    speed, turn_rate = Guarded(may_slow=True, steering_gain=3).passes(LEFT, on_arc(0.9))
    assert 0.3 < speed < 0.8
    assert turn_rate / speed == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("steering", "blocked"),
    [
        ({"steering_gain": 1}, [0]),
        ({"steering_gain": 4}, [0, 0.8, 1.2]),
        ({"steering_gain": -4}, [-1.2, 0]),
        ({"steering_gain": 4, "turning_radius": 1.3}, [0, 0.8]),
        ({"steering_gain": 1, "steering_bias": 0.9}, [0.8, 1.2]),
        ({}, [-1.2, 0, 0.8, 1.2]),
    ],
    ids=str,
)
def test_it_watches_the_arcs_from_straight_to_the_real_curvature(steering, blocked):
    car = Guarded(**steering)
    assert [k for k in (-1.2, 0, 0.8, 1.2) if car.passes(LEFT, on_arc(k)) == STOP] == blocked


@pytest.mark.parametrize("direction", [1, -1])
def test_the_steering_may_lag_until_the_car_has_stood_for_a_while(direction):
    command, post = Command(direction, -0.3 * direction), on_arc(1, direction * 1.1)
    car = Guarded(steering_gain=3).drives(direction, 1, seconds=1)
    assert car.passes(command, post) == STOP
    assert car.drives(0, 0, seconds=2.5).passes(command, post) == command


def test_the_front_is_far_from_the_axle_and_the_rear_near():
    car = Guarded(steering_gain=3)
    assert [car.passes(AHEAD, x) for x in (1.5, 1.6)] == [STOP, AHEAD]
    assert [car.passes(Command(-1, 0), x) for x in (-1.2, -1.3, 0.5)] == [STOP, (-1, 0), (-1, 0)]


@pytest.mark.parametrize("outline", [SETTINGS, resolve("follow")], ids=["rectangle", "disc"])
def test_a_fan_is_as_free_as_the_least_free_of_its_arcs(outline):
    footprint, random = Footprint(outline), np.random.default_rng(0)
    for _ in range(60):
        points = random.uniform(-1.5, 1.5, (4, 2)) @ (1, 1j)
        points = points[footprint.clearance(points) > 0]
        direction, fan = random.choice([-1, 1]), tuple(sorted(random.uniform(-2, 2, 2)))
        arcs = [Command(direction, direction * k) for k in np.linspace(*fan, 60)]
        paces = [footprint.pace(arc) for arc in arcs]
        ways = [
            footprint.free_way(points, a, 1.5 * p) / p for a, p in zip(arcs, paces, strict=True)
        ]
        way = footprint.free_way_in_fan(points, direction, fan, 1.5)
        assert min(way, 1.5) == pytest.approx(min(*ways, 1.5), abs=0.02)


def test_a_rounded_echo_is_ours_but_another_command_is_not():
    car = Guarded()
    car.guard.echo_of = lambda command: Command(*np.float32(command).tolist())
    car.guard.saw_on_command_topic(0, car.guard.echo_of(car.passes(LEFT)))
    assert not car.guard.stop_reason(0)
    car.guard.saw_on_command_topic(0, RIGHT)
    assert "another node" in car.guard.stop_reason(0)


def test_only_a_car_tells_the_guard_of_its_steering():
    parameters = {"turn.gain": 4, "turn.top": 0.25}
    assert Needs(1).with_steering_of(VehicleModel.of(parameters)) == Needs(1)
    needs = Needs(1).with_steering_of(CarModel.of(parameters))
    assert needs == Needs(1, steering_gain=4, turning_radius=1)


@pytest.mark.parametrize("profile", ["f1tenth", "steering_controller"])
@pytest.mark.parametrize("job", ["robot", "follow"])
def test_a_cars_profile_has_an_outline_and_a_walking_pace(profile, job):
    settings = resolve(job, config=profile)
    assert (settings.vehicle, settings.autostart) == ("car", False)
    assert settings.robot_front > settings.robot_rear
    assert settings.speed < 1
