"""The simulator's settings as a model of the robot, or as changes to a learned one."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from math import copysign, sqrt, tan
from operator import attrgetter

from tmpi_control.errors import InputError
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
    "sim_position_noise": "noise.position",
    "sim_yaw_noise": "noise.yaw",
}
_STEERING = {
    "sim_steering_limit": "turn.top",
    "sim_steering_speed": "turn.acceleration",
    "sim_steering_offset": "turn.bias",
}
_OF_STEERING = ("sim_wheelbase", *_STEERING)
_OF_WHEELS = tuple(name for name, term in _PARAMETERS.items() if term.startswith("wheels."))


@lru_cache(maxsize=4)  # An evaluation makes a robot for each start.
def simulated_model(settings: Settings) -> VehicleModel:
    """Return the robot that the simulator's settings describe. No learner is told it."""
    given = {parameter: getattr(settings, name) for name, parameter in _PARAMETERS.items()}
    parameters = {name: value for name, value in given.items() if value is not None}
    parameters |= _converted("sim_bias", settings) | _converted("noise", settings)
    if settings.vehicle == CarModel.kind:
        steering = _steering(settings, settings.sim_wheelbase)
        parameters["turn.gain"] = (
            settings.sim_gain * _assumed_wheelbase(settings) / settings.sim_wheelbase
        )
        parameters["turn.bias"] += steering["turn.bias"]
        parameters = steering | parameters
    return VEHICLES[settings.vehicle].of(with_ties(parameters))


def _assumed_wheelbase(settings: Settings) -> float:
    """Return that by which commands become angles. Only a driver that takes a Twist knows it."""
    return NOMINAL_WHEELBASE if settings.cmd_type == "ackermann" else settings.sim_wheelbase


def _steering(settings: Settings, wheelbase: float) -> dict[str, float]:
    """Return the terms of a bicycle's steering."""
    return {
        "turn.top": tan(settings.sim_steering_limit) / _assumed_wheelbase(settings),
        "turn.acceleration": settings.sim_steering_speed / _assumed_wheelbase(settings),
        "turn.bias": tan(settings.sim_steering_offset) / wheelbase,
    }


def with_traits(model: VehicleModel, settings: Settings, names: Collection[str]) -> VehicleModel:
    """Return a learned model with the terms changed that these simulator settings describe."""
    for name in names:
        if name in (_OF_WHEELS if model.is_car else _OF_STEERING):
            raise InputError(f"setting '{name}' does not apply to vehicle {model.kind}")
    terms = {term: attrgetter(term)(model) for term in {*model.parameters(), *TIES, *TIES.values()}}
    changes = {term: getattr(settings, name) for name, term in _PARAMETERS.items() if name in names}
    changes |= {term: v for name in names for term, v in _converted(name, settings).items()}
    if model.is_car:
        changes |= _steering_changes(model, settings, names)
    elif not model.wheels.half_track and any(name in _OF_WHEELS for name in names):
        changes["wheels.half_track"] = settings.sim_half_track
    # Terms that were learned as one stay one, as does a term that is given as auto.
    untied = {t: value for t, value in terms.items() if t not in TIES or value != terms[TIES[t]]}
    known = {term: value for term, value in (untied | changes).items() if value is not None}
    return model.of(with_ties(known))


def _converted(name: str, settings: Settings) -> dict[str, float]:
    """Return the terms of a setting that is not in the model's units."""
    if name == "noise":
        return dict.fromkeys(("noise.speed_spread", "noise.turn_spread"), settings.noise / sqrt(3))
    return {"turn.bias": settings.sim_bias / settings.speed} if name == "sim_bias" else {}


def _steering_changes(
    model: VehicleModel, settings: Settings, names: Collection[str]
) -> dict[str, float]:
    """Return what the named settings make of a learned car's steering."""
    changes, wheelbase = {}, settings.sim_wheelbase
    if settings.cmd_type == "ackermann":  # The learned gain is one metre over the wheelbase.
        if "sim_wheelbase" not in names:
            wheelbase = NOMINAL_WHEELBASE / abs(model.turn.gain)
        if "sim_wheelbase" in names or "sim_gain" in names:
            gain = settings.sim_gain if "sim_gain" in names else copysign(1, model.turn.gain)
            changes["turn.gain"] = gain * NOMINAL_WHEELBASE / wheelbase
    elif set(names) & set(_OF_STEERING) == {"sim_wheelbase"}:
        raise InputError(
            "setting 'sim_wheelbase' alone changes nothing, since this car was not learned with "
            "cmd_type ackermann: give a sim_steering_... setting with it, or sim_gain"
        )
    steering = _steering(settings, wheelbase)
    if settings.cmd_type != "ackermann":  # The model's limits come before its gain.
        steering |= {
            t: steering[t] / abs(model.turn.gain) for t in ("turn.top", "turn.acceleration")
        }
    changes |= {term: steering[term] for name, term in _STEERING.items() if name in names}
    if "sim_bias" in names and "sim_steering_offset" in names:
        changes["turn.bias"] += settings.sim_bias / settings.speed
    return changes
