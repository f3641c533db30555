"""Figures that runs and bags both report."""

from __future__ import annotations

import numpy as np

from tmpi_control.geometry import Floats
from tmpi_control.task.response import Response


def response_figures(response: Response, speed: float) -> dict[str, float]:
    """Return what users want to know of a robot; the bias is that at `speed`."""
    figures = {
        "delay_s": response.delay,
        "dead_time_s": response.dead_time,
        "lag_s": response.lag,
        "turn_gain": response.turn_gain,
        "turn_bias_rad_s": response.drift * speed,
        "speed_gain": response.speed_gain,
    }
    return {name: round(value, 4) + 0.0 for name, value in figures.items()}


def fit_figures(response: Response, speed: float, quality: float) -> dict[str, float]:
    """Return `response_figures` with the quality of the fit that found the response."""
    return {**response_figures(response, speed), "fit_quality": round(quality, 3)}


def describe_response(figures: dict[str, float]) -> str:
    """Return `response_figures` as a sentence."""
    sentence = (
        "The robot has a delay of {delay_s:.2f} s ({dead_time_s:.2f} s dead time, "
        "{lag_s:.2f} s lag), a turn gain of {turn_gain:.2f} and a bias of "
        "{turn_bias_rad_s:+.3f} rad/s."
    ).format(**figures)
    if figures["turn_gain"] < 0:
        sentence += " It turns the wrong way."
    if "fit_quality" in figures:
        sentence += f" Quality of fit: {figures['fit_quality']:.2f}."
    return sentence


def error_figures(errors: Floats, name: str, unit: str) -> dict[str, float]:
    """Return the root mean square and the largest size of some errors."""
    return {
        f"rms_{name}_{unit}": round(float(np.sqrt(np.mean(errors**2))), 5),
        f"max_{name}_{unit}": round(float(np.abs(errors).max()), 5),
    }
