from math import exp, inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.rigs import random_drive
from tmpi_control.control.horizon import STEPS, Horizon
from tmpi_control.geometry import Command, Pose
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.drivetrain import Drivetrain
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.motion import PooledMotion
from tmpi_control.vehicle.predictor import State

EVERYTHING = VehicleModel.of(
    {
        **{"drive.dead_time": 0.13, "drive.lag": 0.2, "drive.acceleration": 0.6},
        **{"drive.braking": 0.3, "drive.gain": 0.9, "drive.bias": 0.01, "turn.bias": 0.4},
        **{"turn.dead_time": 0.13, "turn.lag": 0.05, "turn.acceleration": 2, "turn.gain": -0.8},
        **{"overhang": 0.1, "slip": 0.12, "tail": 0.05},
    }
)


def test_a_ramp_brakes_to_zero_and_then_accelerates():
    drivetrain = Drivetrain(VehicleModel.of({"turn.acceleration": 1, "turn.braking": 4}), 0)
    drivetrain.command(0, 0, 1)
    assert drivetrain.advance(2)[1] == pytest.approx(0.5 + 1)
    drivetrain.command(2, 0, -1)
    assert drivetrain.advance(2.75)[1] == pytest.approx(1 / 8 - 1 / 8)
    assert drivetrain.velocity[1] == pytest.approx(-0.5)


def test_a_lag_trails_a_ramp():
    drivetrain = Drivetrain(VehicleModel.of({"drive.acceleration": 1, "drive.lag": 0.5}), 0)
    drivetrain.command(0, 5, 0)
    drivetrain.advance(1)
    assert drivetrain.velocity[0] == pytest.approx(1 - 0.5 * (1 - exp(-2)))


def test_the_travel_to_rest_is_what_a_zero_command_leads_to():
    drivetrain = Drivetrain(EVERYTHING, 0)
    drivetrain.command(0, 0.5, 0)
    drivetrain.advance(0.6)
    foretold = drivetrain.drive.travel_to_rest(0.6)
    drivetrain.command(0.6, 0, 0)
    assert drivetrain.advance(60)[0] == pytest.approx(0.9 * foretold)


def test_in_a_steady_turn_a_slipping_robot_slides_outwards():
    drivetrain = Drivetrain(VehicleModel.of({"slip": 0.1, "tail": 0.3}), 0)
    drivetrain.command(0, 0.5, 2)
    drivetrain.advance(9)
    assert drivetrain.velocity == pytest.approx((0.5, 2, -0.1))


@pytest.mark.parametrize(
    ("parameters", "command", "targets"),
    [
        ({"drive.deadband": 0.05}, (0.04, 1), (0, 1)),
        ({"drive.deadband": 0.05}, (0.05, 1), (0.05, 1)),
        ({"turn.friction": 0.1, "turn.top": 1}, (0, -0.5), (0, -0.4)),
        ({"turn.friction": 0.1, "turn.top": 1}, (0, -5), (0, -1)),
        ({"wheels.top": 0.2, "wheels.half_track": 0.1}, (0.2, 1), (0.15, 0.5)),
        ({"wheels.deadband": 0.05, "wheels.half_track": 0.1}, (0.1, 0.8), (0.09, 0.9)),
    ],
)
def test_what_becomes_of_a_steady_command(parameters, command, targets):
    assert VehicleModel.of(parameters).targets(*command) == pytest.approx(targets)


@given(st.floats(0.06, 1), st.floats(-0.1, 0.1))
def test_the_command_for_rates_that_can_be_held_gives_them(speed, turn_rate):
    parameters = {"drive.friction": 0.02, "wheels.friction": 0.01, "wheels.half_track": 0.1}
    model = VehicleModel.of(parameters)
    rates = model.targets(*model.command_for(speed, turn_rate))
    assert rates == pytest.approx((speed, turn_rate), abs=1e-9)


def test_parameters_by_name_make_the_same_model():
    assert VehicleModel.of(EVERYTHING.parameters()) == EVERYTHING
    assert inf not in EVERYTHING.parameters().values()


@pytest.mark.parametrize("model", [EVERYTHING, VehicleModel()], ids=["everything", "ideal"])
def test_the_closed_form_of_the_fit_is_the_drivetrain(model):
    poses, commands = random_drive(speeds=(0, 0.5))
    drivetrain = Drivetrain(model, poses[0, 0])
    for command in commands.tolist():
        drivetrain.command(*command)
    stepped = np.array([drivetrain.advance(time) for time in poses[1:, 0]]).T
    assert PooledMotion([Drive(poses, commands)]).predict(model) == pytest.approx(stepped, abs=1e-7)


def test_the_controllers_rollout_is_the_drivetrain_and_its_slopes_are_right():
    horizon = Horizon(EVERYTHING, 0.05, 0.05 * STEPS)
    plan = np.append(0.5 * horizon.times, np.sin(2 * horizon.times) / 2)
    start = State(Pose(1, 2, 0.5), Drivetrain(EVERYTHING, 0.13), (0.01, 0.02, 0.03))
    rollout = horizon.roll_out(start, Command(0, 0), plan)
    for step, rates in enumerate(plan.reshape(2, STEPS).T):
        start.drivetrain.command(0.05 * step, *rates)
    x, y, yaw = start.after(0.05 * STEPS).pose
    assert (rollout.places[-1, 0], rollout.yaws[-1, 0]) == pytest.approx(
        (x + 1j * y, yaw), abs=1e-3
    )
    nudge = 1e-3 * np.append(horizon.times, -horizon.times)
    moved = horizon.roll_out(start, Command(0, 0), plan + nudge).places[:, 0] - rollout.places[:, 0]
    assert moved == pytest.approx(rollout.places[:, 1:] @ nudge, abs=2e-5)
