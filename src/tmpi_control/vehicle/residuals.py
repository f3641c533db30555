"""Weighing a model's errors, so that each counts as an independent draw of unit variance."""

from __future__ import annotations

from math import sqrt

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats
from tmpi_control.vehicle.lag import run_recurrence
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.motion import DISTANCE, SIDEWAYS, TURN, PooledMotion
from tmpi_control.vehicle.parts import Noise

NEGLIGIBLE_RATES = np.array([0.0005, 0.002, 0.0005])
"""Errors of speed, turn rate and sideways speed too small to be worth explaining."""
_JUDGED_OVER_S = 0.5
_OUTLIER_SIGMAS = 5.0
_NOISE_WINDOW = 12
_CHANCE_GROWTH = 4.0
_MOST_INFLATION = 4.0
_MOST_NOISE_SHARE = 0.495


def windowed_misfit(motion: PooledMotion, errors: Floats) -> Floats:
    """Return each row's RMS error of rate over half a second, in which pose noise counts less."""
    period = float(np.median(motion.duration))
    window = max(1, min(round(_JUDGED_OVER_S / period), len(motion.duration) // 4))
    total = np.cumsum(np.pad(errors, ((0, 0), (1, 0))), axis=1)
    sums = total[:, window:] - total[:, :-window]
    misfit: Floats = np.sqrt(np.mean(sums**2, axis=1)) / (window * period)
    return misfit


class Weighting:
    """The outliers, the pose noise and the scale that one model's errors show."""

    def __init__(self, motion: PooledMotion, model: VehicleModel) -> None:
        self._motion = motion
        self._predicted = predicted = motion.predict(model)
        errors = motion.observed - predicted
        self.kept = _inliers(errors, predicted)
        self._errors = errors * self.kept
        self._noise_shares = [self._pose_noise_share(row) for row in self._errors]
        decays = [(1 - sqrt(1 - 4 * s**2)) / (2 * s) if s else 0.0 for s in self._noise_shares]
        self._decay = np.outer(decays, motion.continues).ravel() if any(decays) else None
        white = self._whitened(self._errors)
        floor = NEGLIGIBLE_RATES * float(np.median(motion.duration))
        variance = np.mean(white**2, axis=1) + floor**2
        # Errors that persist from step to step are fewer draws than there are steps.
        persistence = np.clip(np.mean(white[:, 1:] * white[:, :-1], axis=1) / variance, 0, 0.99)
        inflation = np.minimum((1 + persistence) / (1 - persistence), _MOST_INFLATION)
        self._scale = np.sqrt(variance * inflation)[:, None]

    def residuals(self, model: VehicleModel) -> Floats:
        """Return the weighed errors of any model, as one vector."""
        errors = (self._motion.observed - self._motion.predict(model)) * self.kept
        weighed: Floats = self._whitened(errors) / self._scale
        return weighed.ravel()

    def noise(self) -> Noise:
        """Return the errors as the spread of each step's motion, and the noise of the pose."""
        spreads, pose_noises = [], []
        for row in (DISTANCE, TURN):
            variance, share = float(np.mean(self._errors[row] ** 2)), self._noise_shares[row]
            power = max(float(np.mean(self._predicted[row] ** 2)), 1e-18)
            # Over several steps the motion's errors add up, and the pose's do not.
            sums = np.convolve(self._errors[row], np.ones(_NOISE_WINDOW))
            by_chance = variance * (1 + _CHANCE_GROWTH / sqrt(len(sums)))
            growth = (float(np.mean(sums**2)) - by_chance) / (_NOISE_WINDOW - 1)
            unexplained = min(max(growth, 0.0), variance) if share else variance
            spreads.append(min(sqrt(unexplained / power), 1.0))
            pose_noises.append(sqrt(variance * share))
        return Noise(*spreads, *pose_noises)

    def _whitened(self, errors: Floats) -> Floats:
        if self._decay is None:
            return errors
        return run_recurrence(self._decay, errors.ravel()).reshape(errors.shape)

    def _pose_noise_share(self, errors: Floats) -> float:
        """Return the pose noise's variance as a share of the errors', if it is clear.

        Such noise adds to one step what it takes from the next.
        """
        products = (errors[1:] * errors[:-1])[self._motion.continues[1:]]
        if -products.sum() <= 2.5 * np.linalg.norm(products) + 1e-18:
            return 0.0
        return min(float(-products.mean() / np.mean(errors**2)), _MOST_NOISE_SHARE)


def _inliers(errors: Floats, predicted: Floats) -> NDArray[np.bool_]:
    """Tell which steps the commands could explain at all."""
    sigma = 1.48 * np.median(np.abs(errors), axis=1, keepdims=True)
    # Noise grows with the motion, which the median of a mostly straight drive does not show.
    size = np.abs(predicted[[DISTANCE, TURN, DISTANCE]])
    size[SIDEWAYS] += np.abs(predicted[TURN])
    leeway = 0.5 * np.quantile(size, 0.98, axis=1, keepdims=True) + 0.3 * size
    inliers: NDArray[np.bool_] = np.abs(errors) <= np.maximum(_OUTLIER_SIGMAS * sigma, leeway)
    return inliers
