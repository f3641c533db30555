"""What each kind of vehicle makes of a steady command, worked out by hand."""

from dataclasses import FrozenInstanceError

import pytest

from tmpi_control.vehicle.car import CarModel
from tmpi_control.vehicle.drivetrain import Drivetrain
from tmpi_control.vehicle.model import VehicleModel, with_ties
from tmpi_control.vehicle.parts import Motor

SKEWED = {"drive.gain": 0.8, "drive.bias": 0.05, "turn.gain": -3, "turn.bias": 0.25}
SLIDING = {"overhang": 0.1, "slip": 0.12, "tail": 0.05, "crab": 0.03}
SLOW = {"drive.dead_time": 0.3, "drive.lag": 0.2, "turn.lag": 0.1, "drive.braking": 4}


@pytest.mark.parametrize("vehicle", [VehicleModel, CarModel])
def test_an_ideal_vehicle_does_as_it_is_told(vehicle):
    model = vehicle()
    assert model.settled(-0.5, 2) == pytest.approx((-0.5, 2))
    assert (model.obeys_at_once, model.turning_radius, model.time_to_obey(1)) == (True, 0, 0)
    assert (model.is_car, model.turn_scale(-0.5)) == (
        (True, 0.5) if vehicle is CarModel else (False, 1)
    )
    assert set(vars(model.noise).values()) == {0, model.wheels.half_track, model.tail}


@pytest.mark.parametrize(
    "term",
    [
        "overhang",
        "slip",
        "crab",
        "drive.lag",
        "turn.dead_time",
        "turn.acceleration",
        "drive.braking",
    ],
)
def test_any_delay_ramp_or_slide_takes_time(term):
    assert not VehicleModel.of({term: 0.1}).obeys_at_once


def test_a_model_cannot_change_under_those_who_share_it():
    model = CarModel()
    for part in (model, VehicleModel(), model.drive, model.wheels, model.noise, Motor()):
        with pytest.raises(FrozenInstanceError):
            part.anything = 1


def test_gains_and_biases_of_a_differential_drive():
    model = VehicleModel.of(SKEWED)
    assert model.settled(0.5, 2) == pytest.approx((0.4 + 0.1, -6 + 0.125))
    assert model.turning_for(0.5, -5.875) == pytest.approx(2)


def test_a_car_turns_by_its_real_speed_times_its_curvature():
    car = CarModel.of(SKEWED)
    assert car.settled(0.5, 2) == pytest.approx((0.4, 0.4 * (-3 * 4 + 0.25)))
    assert car.turning_for(0.5, -4.7) == pytest.approx(4)
    assert car.motion(0.5 * 0.1, 4 * 0.1, span=0.1) == pytest.approx((0.04, -0.47))


def test_a_cars_steering_has_a_limit_and_is_straight_when_it_stands():
    car = CarModel.of({"turn.top": 1.5, "drive.friction": 0.1})
    assert car.targets(-0.5, 2) == pytest.approx((-0.4, -1.5))
    assert car.targets(0, 2) == (0, 0)
    assert car.command_for(-0.4, 1.2) == pytest.approx((-0.5, -0.6))


@pytest.mark.parametrize(("bias", "radius"), [(0, 1 / 1.2), (-0.2, 1), (0.2, 1), (1, 1 / 0.6)])
def test_the_turning_circle_is_that_of_the_wider_side(bias, radius):
    car = CarModel.of({"turn.gain": -3, "turn.top": 0.4, "turn.bias": bias})
    assert car.turning_radius == pytest.approx(radius)


def test_a_driver_that_knows_the_wheelbase_takes_the_gain_into_the_limits():
    names = ("turn.gain", "turn.top", "turn.acceleration", "turn.braking")
    car = CarModel.of(dict(zip(names, (-3, 0.5, 2, 4), strict=True))).with_its_wheelbase_known
    assert [car.parameters()[name] for name in names] == [-1, 1.5, 6, 12]


@pytest.mark.parametrize("vehicle", [VehicleModel, CarModel])
def test_a_mirrored_robot_makes_the_same_motion_backwards(vehicle):
    robot = Drivetrain(vehicle.of(SKEWED | SLIDING | SLOW | {"drive.acceleration": 1}), 0)
    robot.command(0, 0.5, 0.4)
    robot.advance(0.5)
    robot.command(0.5, 0.2, -0.3)
    mirrored = robot.mirrored()
    for until in (0.6, 1.0):
        distance, turn, left = robot.advance(until)
        assert mirrored.advance(until) == pytest.approx((-distance, turn, -left))


def test_the_reported_point_swings_out_by_its_overhang():
    model = VehicleModel.of({"overhang": 0.3})
    for robot, left in ((Drivetrain(model, 0), 0.6), (Drivetrain(model.at_axle, 0), 0)):
        robot.command(0, 0, 2)
        assert robot.advance(0) == (0, 0, 0)
        assert robot.advance(0.5) == pytest.approx((0, 1, left / 2))
        assert robot.velocity == pytest.approx((0, 2, left))
    sliding = VehicleModel.of(SLIDING)
    assert (sliding.slide_lag, sliding.sideways(2, 0.4)) == pytest.approx((0.15, 0.7))


def test_the_time_to_obey_is_the_way_to_stop_over_the_speed():
    assert VehicleModel.of(SLOW).time_to_obey(3) == pytest.approx(0.3 + 0.2 + 3 / 8)


@pytest.mark.parametrize(
    ("rate", "command"), [(0, 0), (0.039, 0), (-0.041, -0.15), (0.12, 0.15), (-0.3, -0.32)]
)
def test_a_rate_below_the_slowest_is_rounded_to_that_or_to_rest(rate, command):
    assert Motor(deadband=0.1, friction=0.02).command_for(rate, 1.5) == pytest.approx(command)


def test_without_a_margin_the_command_is_at_the_deadband():
    for vehicle in (VehicleModel, CarModel):
        assert vehicle.of({"drive.deadband": 0.1}).command_for(0.06, 0) == (0.1, 0)
    assert Motor(friction=0.1).slowest == Motor(friction=0.1).passed(0.05) == 0


def test_what_is_not_given_is_tied():
    given = {"turn.lag": 0.1, "drive.acceleration": 2, "drive.braking": 3}
    assert with_ties(given) == given | {"drive.lag": 0.1}
