"""Choosing the terms that the driving shows: stepwise regression, forward and backward."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tmpi_control.vehicle.regression import SIGNIFICANT, Regression
from tmpi_control.vehicle.terms import ALWAYS_TAKEN, HALF_TRACK, TERMS, Values, trials_of, without

_MOST_PASSES = 4
_VAGUE_GAIN = 0.2
"""At one speed a friction can be traded for any gain, and is not taken."""
_LATE_LIMIT_PRICE = 1.5


def select_terms(regression: Regression, names: Sequence[str]) -> Regression:
    """Return the regression with those of `names` that pay, and without the terms that do not."""
    regression = _without_contradicted(regression)
    for _ in range(_MOST_PASSES):
        before = regression
        gains = {name: _best_trial(regression, name)[0] for name in names}
        for name in sorted(names, key=lambda name: -gains[name]):
            if gains[name] > _price(regression, name):
                regression = _with_term(regression, name)
        if regression is before:
            break
        regression = _without_idle(regression)
    return regression


def _price(regression: Regression, name: str) -> float:
    """Return the fall in misfit that a term must bring.

    Once a robot is known its driving is gentle, and there a limit can pass for a mere delay.
    """
    is_late_limit = regression.former and not TERMS[name].is_linear
    return SIGNIFICANT * (_LATE_LIMIT_PRICE if is_late_limit else 1)


def _optional(values: Values) -> list[str]:
    return [name for name in values if name not in (*ALWAYS_TAKEN, HALF_TRACK)]


def _without_contradicted(regression: Regression) -> Regression:
    """Drop the former terms that this driving is better explained without."""
    values = regression.values
    for name in _optional(values):
        kept, dropped = regression.outlook(values, [values, without(values, name)], name)
        if dropped < kept - _price(regression, name):
            values = without(values, name)
    return regression.at(regression.polished(values))


def _best_trial(regression: Regression, name: str) -> tuple[float, Values]:
    """Return the most that taking or moving a term promises, and the values with which it does."""
    values, freed = regression.values, regression.freeing(name)
    if name in values and name not in regression.held and not TERMS[name].is_stepwise:
        return 0.0, values
    trials = list(trials_of(name, values, regression.motion))
    # Where a term has a slope already, that tells what a small move would bring.
    sloped = values if name in values else trials.pop() if len(trials) == 1 else None
    if regression.former and TERMS[name].is_limit:
        # Gains and delays may have strayed to make up for this very limit.
        trials += trials_of(name, values | dict(regression.former), regression.motion)
    now, *misfits = regression.outlook(values, [values, *trials])
    if sloped:
        trials.append(sloped)
        misfits.extend(freed.outlook(sloped, [sloped]))
    return (now - min(misfits), trials[int(np.argmin(misfits))]) if trials else (0.0, values)


def _with_term(regression: Regression, name: str) -> Regression:
    """Take a term if, beside those taken since it was first tried, it really pays."""
    gain, trial = _best_trial(regression, name)
    price, freed = _price(regression, name), regression.freeing(name)
    if gain > price:
        trial = freed.polished(trial)
        if regression.misfit(trial) < regression.misfit(regression.values) - price and not (
            name.endswith("friction")
            and freed.deviations(trial, ["drive.gain"])["drive.gain"] > _VAGUE_GAIN
        ):
            return freed.at(trial)
    return regression


def _without_idle(regression: Regression) -> Regression:
    """Drop the new terms that later ones have made needless."""
    for name in _optional(regression.values):
        values = regression.values
        if name in values and name not in regression.former:
            bearable = regression.misfit(values) + _price(regression, name)
            if regression.outlook(values, [without(values, name)], name)[0] < bearable:
                rest = regression.polished(without(values, name))
                if regression.misfit(rest) < bearable:
                    regression = regression.at(rest)
    return regression
