"""Least squares on the taken terms, and a quick look at how other terms would do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy

import numpy as np
from scipy.optimize import least_squares

from tmpi_control.geometry import Floats
from tmpi_control.vehicle.motion import PooledMotion
from tmpi_control.vehicle.residuals import Weighting
from tmpi_control.vehicle.terms import HALF_TRACK, TERMS, Values, model_of

SIGNIFICANT = 16.0
"""The change of misfit that counts as shown: four standard deviations."""
_WITHOUT_A_FORMER_VALUE = 10.0
"""A new term's prior is this many times wider."""
_NUDGE = 1e-3
_MOST_ITERATIONS = 15
_DECIMALS = 5


class Regression:
    """Misfits are chi squared, with all errors weighed as those of `values` suggest.

    A `former` value holds a linear term wherever the driving does not move it. Other former terms
    are `held` altogether until freed, since most driving would only nudge them astray.
    """

    def __init__(self, motion: PooledMotion, values: Values, former: Mapping[str, float]) -> None:
        self.motion, self.values, self.former = motion, values, former
        self.held = {name for name in former if not TERMS[name].is_linear}
        self.weighting = Weighting(motion, model_of(values, motion.vehicle))
        self._slopes_at: tuple[Values, dict[str, Floats]] = ({}, {})

    def at(self, values: Values) -> Regression:
        """Return the regression of other values, weighed afresh."""
        moved = Regression(self.motion, values, self.former)
        moved.held = self.held
        return moved

    def freeing(self, name: str) -> Regression:
        """Return the same regression with a term no longer held."""
        freed = copy(self)
        freed.held = self.held - {name, HALF_TRACK if name.startswith("wheels") else name}
        return freed

    def _moving(self, values: Values, held: str = "") -> list[str]:
        return [n for n in values if n != held and n not in self.held and not TERMS[n].is_stepwise]

    def _residuals(self, values: Values) -> Floats:
        return self.weighting.residuals(model_of(values, self.motion.vehicle))

    def misfit(self, values: Values) -> float:
        """Return the misfit of these values as they are."""
        return float(np.sum(self._residuals(values) ** 2))

    def _slopes(self, values: Values, names: Iterable[str]) -> Floats:
        """Return the change of the residuals for each term's `scale`, in columns."""
        if self._slopes_at[0] != values:
            self._slopes_at = values, {"": self._residuals(values)}
        known = self._slopes_at[1]
        for name in names:
            if name not in known:
                term = TERMS[name]
                nudged = term.encoded(term.encoded(values[name]) + _NUDGE * term.scale)
                known[name] = (self._residuals(values | {name: nudged}) - known[""]) / _NUDGE
        return np.column_stack([known[name] for name in names])

    def _stiffness(self, names: Iterable[str]) -> Floats:
        return np.array([1 if n in self.former else 1 / _WITHOUT_A_FORMER_VALUE for n in names])

    def polished(self, values: Values, held: str = "") -> Values:
        """Return the best values of the same terms, one more of which may be held as it is."""
        names = self._moving(values, held)
        terms = [TERMS[name] for name in names]

        def scaled(numbers: Iterable[float]) -> Floats:
            return np.array([t.encoded(x) / t.scale for t, x in zip(terms, numbers, strict=True)])

        def unscaled(point: Floats) -> Values:
            numbers = (t.encoded(x * t.scale) for t, x in zip(terms, point.tolist(), strict=True))
            return values | dict(zip(names, numbers, strict=True))

        prior = scaled(self.former.get(name, values[name]) for name in names)
        stiffness = self._stiffness(names)
        low, high = np.sort([scaled(t.bounds[side] for t in terms) for side in (0, 1)], axis=0)
        solution = least_squares(
            lambda x: np.r_[self._residuals(unscaled(x)), stiffness * (x - prior)],
            np.clip(scaled(values[name] for name in names), low + _NUDGE, high - _NUDGE),
            lambda x: np.vstack([self._slopes(unscaled(x), names), np.diag(stiffness)]),
            bounds=(low, high),
            method="dogbox",
            ftol=1e-3,
            xtol=1e-4,
            max_nfev=_MOST_ITERATIONS,
        )
        # Rounded, since each fit starts from the last and would let rounding errors grow.
        best = unscaled(solution.x)
        return best | {name: round(best[name], _DECIMALS) for name in names}

    def _covariance(self, values: Values, names: list[str]) -> tuple[Floats, Floats]:
        slopes = self._slopes(values, names)
        information = slopes.T @ slopes + np.diag(self._stiffness(names) ** 2)
        return slopes, np.asarray(np.linalg.inv(information), dtype=float)

    def outlook(self, values: Values, trials: Iterable[Values], held: str = "") -> Floats:
        """Return the misfit of each trial once the terms of `values`, but one, have made way.

        They move along their present slopes, which costs no further prediction.
        """
        slopes, covariance = self._covariance(values, self._moving(values, held))
        misfits = []
        for trial in trials:
            residuals = self._residuals(trial)
            pull = residuals @ slopes
            misfits.append(residuals @ residuals - pull @ covariance @ pull)
        return np.array(misfits)

    def uncertainty(self) -> Values:
        """Return the standard deviation of each term that is not held."""
        return self.deviations(self.values, [n for n in self.values if n not in self.held])

    def deviations(self, values: Values, wanted: list[str]) -> Values:
        """Return the standard deviations of the wanted terms, among these."""
        names = self._moving(values)
        variances = dict(zip(names, self._covariance(values, names)[1].diagonal(), strict=True))

        def deviation(name: str) -> float:
            if name not in variances:
                return self._leeway(values, name) / 2
            scaled = float(np.sqrt(variances[name])) * TERMS[name].scale
            return scaled * min(values[name], 1e3) ** 2 if TERMS[name].is_limit else scaled

        return {name: deviation(name) for name in wanted}

    def deviation_of_sum(self, summed: Iterable[str]) -> float:
        """Return the standard deviation of a sum of terms, which may stand in for each other."""
        names, summed = self._moving(self.values), set(summed)
        weights = np.array([TERMS[name].scale * (name in summed) for name in names])
        return float(np.sqrt(weights @ self._covariance(self.values, names)[1] @ weights))

    def _leeway(self, values: Values, name: str) -> float:
        """Return how much lower a stepwise term could be without the driving showing it."""
        bearable = self.misfit(values) + SIGNIFICANT
        cuts = (share * values[name] for share in (1, 0.5, 0.25, 0.12, 0.06, 0.03))
        fitting = (c for c in cuts if self.misfit(values | {name: values[name] - c}) < bearable)
        return next(fitting, 0.0)
