"""The simulator's settings as a model of the robot, and back."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from math import sqrt, tan
from operator import attrgetter
from typing import Any

from tmpi_control.geometry import NOMINAL_WHEELBASE
from tmpi_control.settings import Settings
from tmpi_control.vehicle.car import VEHICLES, CarModel
from tmpi_control.vehicle.model import TIES, VehicleModel, with_ties

_PARAMETERS = {
    "sim_delay": "turn.dead_time",
    "sim_lag": "turn.lag",
    "sim_gain": "turn.gain",
    "sim_speed_gain": "drive.gain",
    "sim_drive_delay": "drive.dead_time",
    "sim_drive_lag": "drive.lag",
    "sim_acceleration": "drive.acceleration",
    "sim_braking": "drive.braking",
    "sim_turn_acceleration": "turn.acceleration",
    "sim_turn_braking": "turn.braking",
    "sim_top_speed": "drive.top",
    "sim_top_turn_rate": "turn.top",
    "sim_top_wheel_speed": "wheels.top",
    "sim_deadband": "drive.deadband",
    "sim_turn_deadband": "turn.deadband",
    "sim_wheel_deadband": "wheels.deadband",
    "sim_half_track": "wheels.half_track",
    "sim_slip": "slip",
}


@lru_cache(maxsize=4)  # An evaluation makes a robot for each start.
def simulated_model(settings: Settings) -> VehicleModel:
    """Return the robot that the simulator's settings describe. No learner is told it."""
    given = {parameter: getattr(settings, name) for name, parameter in _PARAMETERS.items()}
    parameters = {name: value for name, value in given.items() if value is not None}
    parameters["turn.bias"] = settings.sim_bias / settings.speed
    if settings.vehicle == CarModel.kind:
        parameters = _with_steering(parameters, settings)
    spread = settings.noise / sqrt(3)
    noise = {
        "noise.speed_spread": spread,
        "noise.turn_spread": spread,
        "noise.position": settings.sim_position_noise,
        "noise.yaw": settings.sim_yaw_noise,
    }
    return VEHICLES[settings.vehicle].of(with_ties(parameters) | noise)


def _with_steering(parameters: dict[str, float], settings: Settings) -> dict[str, float]:
    """Add a bicycle's steering. Only a driver that takes a Twist knows the wheelbase."""
    wheelbase = settings.sim_wheelbase
    assumed = NOMINAL_WHEELBASE if settings.cmd_type == "ackermann" else wheelbase
    limits = {
        "turn.top": tan(settings.sim_steering_limit) / assumed,
        "turn.acceleration": settings.sim_steering_speed / assumed,
    }
    return (
        limits
        | parameters
        | {
            "turn.gain": parameters["turn.gain"] * assumed / wheelbase,
            "turn.bias": parameters["turn.bias"] + tan(settings.sim_steering_offset) / wheelbase,
        }
    )


def with_traits_of(model: VehicleModel, settings: Settings) -> Settings:
    """Return the settings with the simulator made like a model. Its noise stays as it is."""
    traits: dict[str, Any] = {name: attrgetter(p)(model) for name, p in _PARAMETERS.items()}
    # What is tied is left so, for it to follow a value that the user overrides.
    for name, parameter in _PARAMETERS.items():
        if parameter in TIES and traits[name] == attrgetter(TIES[parameter])(model):
            traits[name] = None
    if model.wheels.is_ideal:
        del traits["sim_half_track"]
    if model.is_car:  # Its gain and limits are those of its commands, whatever their type.
        traits |= {"cmd_type": "auto", "sim_steering_offset": 0.0}
    return replace(settings, sim_bias=model.turn.bias * settings.speed, **traits)
