"""A policy from a real robot is judged on all of the model that it learned."""

from dataclasses import replace
from math import inf, sqrt, tan

import numpy as np
import pytest

from tmpi_control import InputError, evaluate, load_policy
from tmpi_control.geometry import Command
from tmpi_control.settings import resolve
from tmpi_control.sim.robot import SimulatedRobot
from tmpi_control.sim.traits import with_traits
from tmpi_control.vehicle.car import CarModel
from tmpi_control.vehicle.model import VehicleModel

LEARNED = {
    **{"turn.dead_time": 0.1, "drive.dead_time": 0.1, "turn.lag": 0.05, "drive.lag": 0.2},
    **{"turn.friction": 0.1, "drive.friction": 0.01, "drive.bias": 0.02, "turn.bias": 0.1},
    **{"overhang": 0.1, "tail": 0.05, "crab": 0.03, "turn.gain": 2.5, "turn.top": 0.5},
    **{"drive.acceleration": 1, "noise.speed_spread": 0.01, "noise.turn_spread": 0.2},
}
ACKERMANN = {"vehicle": "car", "cmd_type": "ackermann"}


@pytest.mark.parametrize(
    ("robot", "changes", "terms"),
    [
        ({}, {}, {}),
        ({}, {"sim_gain": 0.5}, {"turn.gain": 0.5}),
        ({}, {"sim_lag": 0.3}, {"turn.lag": 0.3}),
        ({}, {"sim_delay": 0.3}, {"turn.dead_time": 0.3, "drive.dead_time": 0.3}),
        ({}, {"sim_drive_delay": 0}, {"drive.dead_time": 0}),
        ({}, {"sim_drive_lag": "auto"}, {"drive.lag": 0.05}),
        ({}, {"sim_acceleration": 2}, {"drive.acceleration": 2}),
        ({}, {"sim_top_turn_rate": "auto"}, {"turn.top": inf}),
        ({}, {"sim_bias": 0.06}, {"turn.bias": 0.5}),
        ({}, {"sim_yaw_noise": 0.01}, {"noise.yaw": 0.01}),
        ({}, {"noise": sqrt(3) / 4}, {"noise.speed_spread": 0.25, "noise.turn_spread": 0.25}),
        ({}, {"sim_top_wheel_speed": 0.2}, {"wheels.top": 0.2, "wheels.half_track": 0.08}),
        (ACKERMANN, {}, {}),
        (ACKERMANN, {"sim_wheelbase": 0.5}, {"turn.gain": 2}),
        (ACKERMANN, {"sim_gain": 0.8}, {"turn.gain": 2}),
        (ACKERMANN, {"sim_steering_limit": 0.3}, {"turn.top": tan(0.3)}),
        (ACKERMANN, {"sim_steering_speed": 2}, {"turn.acceleration": 2, "turn.braking": 2}),
        (ACKERMANN, {"sim_steering_offset": 0.1}, {"turn.bias": tan(0.1) / 0.4}),
        (
            {"vehicle": "car"},
            {"sim_steering_limit": 0.3, "sim_wheelbase": 2},
            {"turn.top": tan(0.3) / 2 / 2.5},
        ),
    ],
)
def test_a_setting_changes_just_its_term(robot, changes, terms):
    vehicle = CarModel if robot else VehicleModel
    changed = with_traits(vehicle.of(LEARNED), resolve("robot", **robot, **changes), changes)
    assert type(changed) is vehicle
    assert changed.parameters() == pytest.approx(vehicle.of(LEARNED | terms).parameters())


@pytest.mark.parametrize(
    ("vehicle", "name"),
    [
        (VehicleModel, "sim_steering_limit"),
        (CarModel, "sim_half_track"),
        (CarModel, "sim_wheelbase"),
    ],
)
def test_a_setting_that_would_change_nothing_is_refused(vehicle, name):
    with pytest.raises(InputError, match=name):
        with_traits(vehicle(), resolve("robot"), [name])


def test_the_simulator_has_a_models_noise():
    robot = SimulatedRobot(resolve(), model=VehicleModel.of({"noise.turn_spread": 0.3}))
    velocities = [robot.step(Command(1, 1)) or robot.velocity for _ in range(2000)]
    assert np.std(velocities, axis=0) == pytest.approx([0, 0.3], abs=0.01)


def test_evaluation_drives_terms_that_no_setting_describes(robot_policy):
    policy = load_policy(robot_policy)

    def success(terms, **changes):
        estimate = replace(
            policy.estimate, model=VehicleModel.of(policy.model.parameters() | terms)
        )
        real = type(policy)(
            replace(policy.settings, sim=False), estimate=estimate, **policy.tables()
        )
        return evaluate(real, episodes=4, **changes).success_rate

    assert success({}) == 1
    assert success({"drive.friction": 1}) == 0
    assert success({}, sim_deadband=1) == 0
