"""Fitting the robot's response to poses and commands alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from tmpi_control.geometry import Floats
from tmpi_control.learning.drives import Drive, PooledMotion, run_recurrence
from tmpi_control.task.response import Response

_LONGEST_S = 1.2
_LONGEST_DELAY_S = 1.5
_FEWEST_STEPS = 4
_LEAST_GAIN = 0.05
_LEAST_QUALITY = 0.5
_LEAST_TURN = 1e-3
"""Radians of commanded turn, as a root sum of squares, below which nothing can be told."""
_JUDGED_OVER_S = 0.5
_OUTLIER_SIGMAS = 5.0
_SURPRISING_TURN = 0.2


class CannotTellError(Exception):
    """The driving does not show how the robot answers its commands."""


@dataclass(frozen=True)
class Fit:
    """A response, and how far to trust it."""

    response: Response
    quality: float
    """The share of the robot's turning, over half a second at a time, that it explains."""
    steps: int


def fit_response(drives: Sequence[Drive]) -> Fit:
    """Return the response that explains the drives best, or raise CannotTellError."""
    if sum(drive.steps for drive in drives) < _FEWEST_STEPS:
        raise CannotTellError("there is too little driving")
    motion = PooledMotion(drives)
    at_once = motion.commanded(0, 0)
    if np.linalg.norm(at_once[:, 1]) < _LEAST_TURN:
        raise CannotTellError("no turn was commanded")
    # While the command has never changed, drift and coupling cannot be told from the gains.
    varied = np.linalg.matrix_rank(at_once, tol=_LEAST_TURN) == 2
    turning = _Regression(motion, motion.turn, inputs_used=(varied, True))
    timing = _fit_timing(turning, _rough_timing(turning))
    # Outliers and pose noise show only in the residuals of a first fit.
    if turning.adapt(motion.commanded(*timing)):
        timing = _fit_timing(turning, timing)
    commanded = motion.commanded(*timing)
    advancing = _Regression(motion, motion.distance, inputs_used=(True, varied))
    advancing.adapt(commanded)
    swinging = _Regression(motion, motion.sideways, inputs_used=(varied, True))
    swinging.allow_for_pose_noise(commanded)

    drift, turn_gain = turning.gains(commanded)
    speed_gain, coupling = advancing.gains(commanded)
    follows = turning.quality(commanded, with_outliers=False) >= _LEAST_QUALITY
    if not follows or abs(turn_gain) < _LEAST_GAIN or sum(timing) > _LONGEST_DELAY_S:
        raise CannotTellError("the robot's turning does not follow the commands")
    turn_spread, yaw_noise = turning.noise(commanded)
    speed_spread, position_noise = advancing.noise(commanded)
    response = Response(
        dead_time=timing[0],
        lag=timing[1],
        turn_gain=float(turn_gain),
        drift=float(drift),
        speed_gain=float(speed_gain),
        coupling=float(coupling),
        overhang=float(swinging.gains(commanded)[1] / turn_gain),
        turn_spread=turn_spread,
        speed_spread=speed_spread,
        yaw_noise=yaw_noise,
        position_noise=position_noise,
    )
    return Fit(response, turning.quality(commanded, with_outliers=True), len(motion.turn))


def explains(response: Response, drive: Drive) -> bool:
    """Tell whether the drive's turning, over each second, is near to what a response predicts."""
    motion = PooledMotion([drive])
    predicted = motion.predicted_turn(response)
    window = np.ones(min(drive.steps, ceil(0.95 / float(np.median(motion.duration)))))
    errors = np.abs(np.convolve(motion.turn - predicted, window, "valid"))
    variance = np.convolve((response.turn_spread * predicted) ** 2, window, "valid")
    noise = np.sqrt(variance + 2 * response.yaw_noise**2)
    leeway = _SURPRISING_TURN + 0.2 * np.convolve(np.abs(predicted), window, "valid")
    return bool((errors < leeway + _OUTLIER_SIGMAS * noise).all())


class _Regression:
    """Least squares of one part of each step's motion on what was commanded for that step."""

    def __init__(
        self, motion: PooledMotion, observed: Floats, inputs_used: tuple[bool, bool]
    ) -> None:
        self.motion = motion
        self._inputs_used = np.array(inputs_used)
        self._observed = observed
        self._kept: NDArray[np.bool_] = np.ones(len(observed), dtype=bool)
        self._whitening: Floats | None = None

    def _prepared(self, commanded: Floats) -> tuple[Floats, Floats]:
        table = (
            np.column_stack([commanded * self._inputs_used, self._observed]) * self._kept[:, None]
        )
        if self._whitening is not None:
            table = run_recurrence(self._whitening, table)
        return table[:, :2], table[:, 2]

    @staticmethod
    def _solve(inputs: Floats, outputs: Floats) -> Floats:
        gains = np.linalg.lstsq(inputs.T @ inputs, inputs.T @ outputs, rcond=1e-10)[0]
        return np.asarray(gains, dtype=float)

    def gains(self, commanded: Floats) -> Floats:
        """Return the motion for each commanded metre, and for each commanded radian."""
        return self._solve(*self._prepared(commanded))

    def errors(self, commanded: Floats) -> Floats:
        """Return the errors that the fit minimises."""
        inputs, outputs = self._prepared(commanded)
        return outputs - inputs @ self._solve(inputs, outputs)

    def _residuals(self, commanded: Floats) -> tuple[Floats, Floats]:
        predicted = commanded @ self.gains(commanded)
        return predicted, (self._observed - predicted) * self._kept

    def adapt(self, commanded: Floats) -> bool:
        """Drop steps that the commands cannot explain, and allow for pose noise; tell if needed."""
        predicted, residuals = self._residuals(commanded)
        sigma = 1.48 * np.median(np.abs(residuals))
        # Noise grows with the motion, which the median of a mostly straight drive does not show.
        size = np.abs(predicted)
        limit = np.maximum(_OUTLIER_SIGMAS * sigma, 0.15 * np.quantile(size, 0.98) + 0.6 * size)
        self._kept = np.abs(residuals) <= limit
        return self.allow_for_pose_noise(commanded) or not self._kept.all()

    def allow_for_pose_noise(self, commanded: Floats) -> bool:
        """Whiten any pose noise, which adds to one step what it takes from the next."""
        residuals = self._residuals(commanded)[1]
        if share := self._pose_noise_share(residuals):
            decay = (1 - sqrt(1 - 4 * share**2)) / (2 * share)
            self._whitening = np.where(self.motion.continues, decay, 0.0)
        return bool(share)

    def _pose_noise_share(self, residuals: Floats) -> float:
        """Return the pose noise's variance as a share of the residuals', if it is clear."""
        products = (residuals[1:] * residuals[:-1])[self.motion.continues[1:]]
        if -products.sum() <= 2.5 * np.linalg.norm(products) + 1e-18:
            return 0.0
        return min(float(-products.mean() / np.mean(residuals**2)), 0.49)

    def noise(self, commanded: Floats) -> tuple[float, float]:
        """Return the spread of a step's motion as a share of it, and the noise of the pose."""
        predicted, residuals = self._residuals(commanded)
        variance, share = float(np.mean(residuals**2)), self._pose_noise_share(residuals)
        power = max(float(np.mean(predicted**2)), 1e-18)
        return min(sqrt(variance * (1 - 2 * share) / power), 1.0), sqrt(variance * share)

    def quality(self, commanded: Floats, *, with_outliers: bool) -> float:
        """Return R squared on sums over several steps, in which pose noise counts for less."""
        window = round(_JUDGED_OVER_S / float(np.median(self.motion.duration)))
        kernel = np.ones(max(1, min(window, len(self._observed) // _FEWEST_STEPS)))

        def misfit(inputs: Floats) -> float:
            residuals = (self._observed - inputs @ self.gains(inputs)) * (
                self._kept | with_outliers
            )
            return float(np.sum(np.convolve(residuals, kernel, "valid") ** 2)) + 1e-18

        # Judged against a robot that only drifts, whatever turn is commanded.
        return 1 - misfit(commanded) / misfit(commanded * [1, 0])


def _rough_timing(turning: _Regression) -> tuple[float, float]:
    delays = np.arange(0.0, _LONGEST_S, 0.05)
    misfit = [np.linalg.norm(turning.errors(turning.motion.commanded(d, 0))) for d in delays]
    delay = float(delays[np.argmin(misfit)])
    return 0.6 * delay + 0.01, 0.4 * delay + 0.01


def _fit_timing(turning: _Regression, start: tuple[float, float]) -> tuple[float, float]:
    """Return the dead time and lag of least error; the gains are solved for at each try."""
    solution = least_squares(
        lambda timing: turning.errors(turning.motion.commanded(*timing)),
        start,
        bounds=(0, _LONGEST_S),
        x_scale=0.1,
        xtol=1e-3,
        ftol=1e-4,
        max_nfev=12,
    )
    dead_time, lag = np.round(solution.x, 4)
    return float(dead_time), float(lag)
