"""Figures that runs and bags both report."""

from __future__ import annotations

from operator import attrgetter
from typing import Any

import numpy as np

from tmpi_control.geometry import NOMINAL_WHEELBASE, Floats
from tmpi_control.vehicle.estimate import Estimate

_NO_LIMIT = 100.0
_TRAITS = {
    "turn.acceleration": ("turn_acceleration_rad_s2", "angular acceleration", "rad/s²"),
    "turn.braking": ("turn_braking_rad_s2", "angular braking", "rad/s²"),
    "drive.acceleration": ("acceleration_m_s2", "acceleration", "m/s²"),
    "drive.braking": ("braking_m_s2", "braking", "m/s²"),
    "drive.top": ("top_speed_m_s", "top speed", "m/s"),
    "turn.top": ("top_turn_rate_rad_s", "top turn rate", "rad/s"),
    "wheels.top": ("top_wheel_speed_m_s", "top wheel speed", "m/s"),
    "drive.deadband": ("deadband_m_s", "deadband", "m/s"),
    "turn.deadband": ("turn_deadband_rad_s", "turn deadband", "rad/s"),
    "wheels.deadband": ("wheel_deadband_m_s", "wheel deadband", "m/s"),
    "drive.friction": ("friction_m_s", "speed lost to friction", "m/s"),
    "turn.friction": ("turn_friction_rad_s", "turn rate lost to friction", "rad/s"),
    "wheels.friction": ("wheel_friction_m_s", "wheel speed lost to friction", "m/s"),
    "slip": ("slip_s", "side slip", "s"),
}
_WORDS = {
    "turn.dead_time": ("dead time", "s"),
    "turn.lag": ("lag", "s"),
    "turn.gain": ("turn gain", ""),
    "turn.bias": ("pull to the left", "rad/m"),
    "drive.dead_time": ("dead time of driving", "s"),
    "drive.lag": ("lag of driving", "s"),
    "drive.gain": ("speed gain", ""),
    "drive.bias": ("creep while turning", "m/rad"),
    **{name: (words, unit) for name, (_, words, unit) in _TRAITS.items()},
    "wheels.half_track": ("half the track", "m"),
    "overhang": ("reported point ahead of the axle", "m"),
    "tail": ("mass behind the axle", "m"),
    "crab": ("lag of its slide", "s"),
}
_CAR_WORDS = {
    "turn.lag": ("steering lag", "s"),
    "turn.gain": ("steering gain", ""),
    "turn.bias": ("steering offset", "rad/m"),
    "turn.acceleration": ("steering speed", "rad/m/s"),
    "turn.top": ("steering limit", "rad/m"),
}
_NOT_OF_CARS = ("turn_acceleration_rad_s2", "turn_braking_rad_s2", "top_turn_rate_rad_s")


def response_figures(estimate: Estimate, speed: float) -> dict[str, Any]:
    """Return what users want to know of a robot; the bias is that at `speed`."""
    model = estimate.model
    usual = {
        "delay_s": model.turn.delay,
        "dead_time_s": model.turn.dead_time,
        "lag_s": model.turn.lag,
        "turn_gain": model.turn.gain,
        "turn_bias_rad_s": model.turn.bias * speed,
        "speed_gain": model.drive.gain,
    }
    figures: dict[str, Any] = {name: round(value, 4) + 0.0 for name, value in usual.items()}
    for name, (key, _, _) in _TRAITS.items():
        value = attrgetter(name)(model)
        figures[key] = round(value, 4) if 0 < value < _NO_LIMIT else None
    if model.is_car:
        figures |= dict.fromkeys(_NOT_OF_CARS)
    figures["vehicle"] = model.kind
    figures["turning_radius_m"] = round(model.turning_radius, 3) or None
    figures["terms"] = {
        name: {"value": round(value, 5), "uncertainty": round(deviation, 5)}
        for name, deviation in sorted(estimate.uncertainty.items())
        if (value := attrgetter(name)(model)) < _NO_LIMIT
    }
    return figures


def fit_figures(estimate: Estimate, speed: float) -> dict[str, Any]:
    """Return `response_figures` with the quality of the fit."""
    return {**response_figures(estimate, speed), "fit_quality": round(estimate.quality, 3)}


def model_table(figures: dict[str, Any]) -> list[tuple[str, ...]]:
    """Return the terms of `response_figures` as a table with a header."""
    rows = [
        (words, with_uncertainty(figures["terms"][name], unit), name)
        for name, (words, unit) in (
            _WORDS | (_CAR_WORDS if figures["vehicle"] == "car" else {})
        ).items()
        if name in figures["terms"]
    ]
    return [("trait", "value", "term"), *rows]


def with_uncertainty(term: dict[str, float], unit: str) -> str:
    """Return a value and its uncertainty as text."""
    value, uncertainty = term["value"], max(term["uncertainty"], 0.001)
    decimals = 3 if uncertainty < 0.02 else 2
    return (
        f"{round(value, decimals) + 0.0:.{decimals}f} ± {uncertainty:.{decimals}f} {unit}".strip()
    )


def describe_response(figures: dict[str, Any], *, by_angle: bool = False) -> str:
    """Return `response_figures` as sentences; `by_angle` if the commands were steering angles."""
    sentence = (
        "The robot has a delay of {delay_s:.2f} s ({dead_time_s:.2f} s dead time, "
        "{lag_s:.2f} s lag), a turn gain of {turn_gain:.2f} and a bias of "
        "{turn_bias_rad_s:+.3f} rad/s."
    ).format(**figures)
    if figures["turning_radius_m"]:
        sentence += " Its turning circle has a radius of {turning_radius_m:.2f} m.".format(
            **figures
        )
    if by_angle:
        wheelbase = NOMINAL_WHEELBASE / abs(figures["turn_gain"])
        sentence += f" It steers as a wheelbase of {wheelbase:.2f} m would."
    if terms := model_table(figures)[1:]:
        sentence += f" Its model: {', '.join(f'{words} {value}' for words, value, _ in terms)}."
    if figures["turn_gain"] < 0:
        sentence += " It turns the wrong way."
    if "fit_quality" in figures:
        sentence += f" Quality of fit: {figures['fit_quality']:.2f}."
    return sentence


def error_figures(
    errors: Floats, name: str, unit: str, weights: Floats | None = None
) -> dict[str, float]:
    """Return the root mean square and the largest size of some errors."""
    return {
        f"rms_{name}_{unit}": round(float(np.sqrt(np.average(errors**2, weights=weights))), 5),
        f"max_{name}_{unit}": round(float(np.abs(errors).max()), 5),
    }
