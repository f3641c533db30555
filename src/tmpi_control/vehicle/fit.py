"""Fitting the model to poses and commands alone, with only the terms that they show."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from tmpi_control.vehicle.drives import Drive, steps_in
from tmpi_control.vehicle.estimate import MISFITS, RAMP_RANGES, Estimate
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.motion import DISTANCE, TURN, PooledMotion
from tmpi_control.vehicle.regression import SIGNIFICANT, Regression
from tmpi_control.vehicle.residuals import windowed_misfit
from tmpi_control.vehicle.rough import rough_values
from tmpi_control.vehicle.selection import select_terms
from tmpi_control.vehicle.terms import NOT_OF, TERMS, Values, model_of, terms_of

_FEWEST_STEPS = 4
_FEWEST_STEPS_FOR_LIMITS = 100
_ROUNDS_FROM_A_PRIOR = 2
_LONGEST_DELAY_S = {"differential": 1.5, "car": 2.5}
_LEAST_TURN_GAIN = 0.05
_LEAST_QUALITY = 0.5
_LEAST_TURN = 1e-3
"""Radians of commanded turn, as a root sum of squares, below which nothing can be told."""
_RAMP_SHARES = (0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)


class CannotTellError(Exception):
    """The driving does not show how the robot answers its commands."""


def fit_model(
    drives: Sequence[Drive],
    former: Estimate | None = None,
    *,
    search: bool = True,
    vehicle: type[VehicleModel] = VehicleModel,
) -> Estimate:
    """Return what the drives show, or raise CannotTellError.

    What they do not show stays as in `former`, as does the kind of vehicle.
    Without `search`, no term is added to it.
    """
    steps = steps_in(drives)
    if steps < _FEWEST_STEPS:
        raise CannotTellError("there is too little driving")
    vehicle = type(former.model) if former else vehicle
    motion = PooledMotion(drives, vehicle)
    prior = terms_of(former) if former else {}
    if not prior and np.linalg.norm(motion.travels(VehicleModel())[TURN]) < _LEAST_TURN:
        raise CannotTellError("no turn was commanded")
    regression = Regression(motion, prior or rough_values(motion), prior)
    # Errors are weighed by their size, so each round lets the driving count more against a prior.
    for _ in range(_ROUNDS_FROM_A_PRIOR * bool(prior)):
        regression = regression.at(regression.polished(regression.values))
    if search or not prior:
        regression = select_terms(regression, _terms_to_try(steps, prior, vehicle))
    regression = regression.at(regression.polished(regression.values))
    values = regression.values
    # A mere refit keeps the noise, lest a robot that is changing pass for an erratic one.
    noise = former.model.noise if former and not search else regression.weighting.noise()
    model = replace(model_of(values, vehicle), noise=noise)
    is_poor = not prior and _quality(motion, model, regression.weighting.kept) < _LEAST_QUALITY
    if is_poor or not _is_plausible(model):
        raise CannotTellError("the robot's turning does not follow the commands")
    misfit = windowed_misfit(motion, motion.observed - motion.predict(model))
    known = {**(former.uncertainty if former else {}), **regression.uncertainty()}
    seen = seen_in(drives)
    if vehicle.is_car:
        before = former.seen.get("steering", 0.0) if former else 0.0
        seen["steering"] = max(float(np.abs(motion.steering).max()), before)
    return Estimate(
        model,
        uncertainty={name: known[name] for name in values},
        assured={name: _assured(name, regression, former) for name in RAMP_RANGES},
        seen=seen,
        misfit=dict(zip(MISFITS, misfit.tolist(), strict=True)),
        quality=_quality(motion, model, 1),
        steps=steps,
    )


def seen_in(drives: Sequence[Drive]) -> dict[str, float]:
    """Return how hard the robot was driven."""
    _, speeds, turn_rates = np.abs(np.concatenate([drive.commands for drive in drives])).T
    return {
        "speed": float(speeds.max()),
        "turn_rate": float(turn_rates.max()),
        "lateral_acceleration": float((speeds * turn_rates).max()),
    }


def _terms_to_try(steps: int, prior: Values, vehicle: type[VehicleModel]) -> list[str]:
    names = [name for name in TERMS if not name.startswith(NOT_OF[vehicle.kind])]
    if prior:
        # Away from a standstill, a friction is a gain that extrapolates badly.
        return [name for name in names if name in prior or not name.endswith("friction")]
    return [name for name in names if TERMS[name].is_linear or steps >= _FEWEST_STEPS_FOR_LIMITS]


def _is_plausible(model: VehicleModel) -> bool:
    return (
        abs(model.turn.gain) >= _LEAST_TURN_GAIN
        and model.turn.delay <= _LONGEST_DELAY_S[model.kind]
    )


def _quality(motion: PooledMotion, model: VehicleModel, counted: np.ndarray | int) -> float:
    """Return R squared of the turning, against a robot that only drifts whatever it is told."""
    errors = (motion.observed - motion.predict(model)) * counted
    driven, turns = motion.travels(model)[DISTANCE], motion.observed[TURN]
    drift = driven * (driven @ turns) / (driven @ driven + 1e-18)
    # Under one unchanging command, a drift would explain as much.
    steered = np.linalg.matrix_rank(np.array(motion.travels(VehicleModel())), _LEAST_TURN) == 2
    unsteered = (motion.observed - drift * steered) * counted
    ours, theirs = (windowed_misfit(motion, e)[TURN] ** 2 + 1e-18 for e in (errors, unsteered))
    return float(1 - ours / theirs)


def _assured(name: str, regression: Regression, former: Estimate | None) -> float:
    """Lower a ramp until the driving objects. One that it never objects to was not seen."""
    unseen, highest = RAMP_RANGES[name]
    values = regression.values
    model = model_of(values)
    fitted: float = attrgetter(name)(model)
    assured = start = min(fitted, highest)
    lowest = min(former.ramp(name) if former else unseen, start)
    # Braking is held apart, so that it is never assured by an acceleration that was seen.
    untied = values | {n: attrgetter(n)(model) for n in RAMP_RANGES if n.split(".")[0] in name}
    bearable = regression.misfit(values) + SIGNIFICANT
    for share in _RAMP_SHARES:
        if assured <= lowest:
            break
        trial = untied | {name: share * start}
        # The outlook is quick, but too gloomy where a delay could stand in for the ramp.
        if (
            regression.outlook(values, [trial], name)[0] > bearable
            and regression.misfit(regression.polished(trial, name)) > bearable
        ):
            break
        assured = share * start
    return max(assured, lowest)
