"""Holding the odometry against a source that does not depend on the wheels."""

from __future__ import annotations

from math import hypot
from typing import NamedTuple

import numpy as np

from tmpi_control.bags.evidence import Gyro, Localiser
from tmpi_control.diagnosis.rates import Mask, Rates, joined
from tmpi_control.geometry import Floats, as_points, running_total, wrap
from tmpi_control.paths.path import spaced_out

_WINDOW_S = 1.0
_FEWEST_WINDOWS = 6
_SLIP_TURN, _SLIP_WAY = 0.25, 0.25
"""In radians and metres, within one window."""
_OUTLIER_SIGMAS = 6.0
_LEAST_TURN_ERROR, _LEAST_WAY_ERROR = 0.002, 0.001
_GYRO_BIAS, _GYRO_BIAS_WANDER = 0.03, 0.001
"""In rad/s: how far off a gyro may be, if the robot never stood, and if it did."""
_FEWEST_STANDING = 2
_UNKNOWN = 10.0
_SIGMAS = 4.0


class Measured(NamedTuple):
    """A value and its standard deviation."""

    value: float
    uncertainty: float

    def differs_from(self, nominal: float, tolerance: float) -> bool:
        """Tell whether it is clearly, and by more than the tolerance, something else."""
        return abs(self.value - nominal) > max(tolerance, _SIGMAS * self.uncertainty)

    def or_else(self, other: Measured) -> Measured:
        """Return the same value, so much less certain that it may as well be the other."""
        return Measured(self.value, hypot(self.uncertainty, other.value - self.value))


class Calibration(NamedTuple):
    """What the robot really did, by another source, for what its odometry reported."""

    source: str
    turn: Measured
    """Radians for each reported one."""
    veer: Measured
    """Radians to the left for each reported metre."""
    way: Measured | None
    """Metres for each reported one. A gyro cannot tell."""
    slips: Floats
    """Stretches in which the two disagree by far more than that."""
    surplus: Floats
    """Rows of time, and how much further to the left the odometry has turned by then."""


def against_gyro(rates: Rates, gyro: Gyro, excused: Mask) -> Calibration | None:
    """Return the calibration of the turning, if the two have enough driving in common."""
    times = rates.since_start(gyro.rates[:, 0])
    spans = np.diff(times)
    yaws = running_total((gyro.rates[1:, 1] + gyro.rates[:-1, 1]) / 2 * spans)
    covered = rates.edges[(rates.edges >= times[0]) & (rates.edges <= times[-1])]
    marks = covered[np.unique(covered // _WINDOW_S, return_index=True)[1]]
    silence = running_total(spans * (spans > _WINDOW_S / 4))
    is_heard = np.diff(np.interp(marks, times, silence)) == 0
    turns, clear = np.diff(np.interp(marks, times, yaws)), is_heard & _clear(rates, excused, marks)
    standing = clear & _clear(rates, rates.is_moving, marks)
    bias, doubt = 0.0, _GYRO_BIAS
    if standing.sum() >= _FEWEST_STANDING:
        bias, doubt = float(np.median((turns / np.diff(marks))[standing])), _GYRO_BIAS_WANDER
    found, other = (
        _calibrated(rates, gyro.topic, marks, turns - offset * np.diff(marks), None, clear)
        for offset in (bias, bias + doubt)
    )
    if not (found and other):
        return None
    return found._replace(turn=found.turn.or_else(other.turn), veer=found.veer.or_else(other.veer))


def against_localiser(rates: Rates, localiser: Localiser, excused: Mask) -> Calibration | None:
    """Return the calibration of turning and driving, likewise."""
    poses, odometry = localiser.poses, rates.recording.poses
    # Between its corrections a localiser only repeats the odometry.
    yaws = np.unwrap(odometry[:, 3])
    offsets = poses[:, 3] - np.interp(poses[:, 0], odometry[:, 0], yaws)
    poses = poses[np.r_[True, np.abs(wrap(np.diff(offsets))) > 1e-7]]
    poses = poses[spaced_out(poses[:, [0, 0]] * (1, 0), _WINDOW_S)]
    marks = rates.since_start(poses[:, 0])
    reported = np.diff(rates.travel_at(marks)[1])
    turns = reported + wrap(np.diff(poses[:, 3]) - reported)
    places = np.interp(poses[:, 0], odometry[:, 0], as_points(odometry[:, 1:3]))
    # Only the way ahead counts: a slide is no fault of the wheels' size.
    chords = np.array(
        [
            (np.diff(points) * np.exp(-1j * (starts[:-1] + turned / 2))).real
            for points, starts, turned in (
                (places, np.interp(poses[:, 0], odometry[:, 0], yaws), reported),
                (as_points(poses[:, 1:3]), poses[:, 3], turns),
            )
        ]
    )
    return _calibrated(rates, localiser.source, marks, turns, chords, _clear(rates, excused, marks))


def _clear(rates: Rates, excused: Mask, marks: Floats) -> Mask:
    breaks = running_total(rates.near(excused | ~rates.is_sound, 0.2, 0.2))
    clear: Mask = np.diff(np.interp(marks, rates.edges, breaks)) == 0
    return clear


def _calibrated(
    rates: Rates, source: str, marks: Floats, turns: Floats, chords: Floats | None, clear: Mask
) -> Calibration | None:
    if clear.sum() < _FEWEST_WINDOWS:
        return None
    ways, reported = np.diff(rates.travel_at(marks))
    # The two may be timed a little apart, which shows when the turn rate changes.
    quickening = np.diff(np.interp(marks, rates.times, rates.smoothed(rates.measured, 0.3)[1]))
    causes = np.array([reported, ways, quickening]).T
    leeways = np.array([_UNKNOWN, _UNKNOWN, 0.3])
    factors, errors, slips = _robust_fit(
        causes[clear], (turns - reported)[clear], leeways, _LEAST_TURN_ERROR, _SLIP_TURN
    )
    way = None
    if chords is not None:
        odometrys, theirs = chords[:, clear]
        [scale], [error], strays = _robust_fit(
            odometrys[:, None], theirs - odometrys, leeways[:1], _LEAST_WAY_ERROR, _SLIP_WAY
        )
        way, slips = Measured(1 + float(scale), float(error)), slips | strays
    surplus = running_total((reported - turns) * clear)
    return Calibration(
        source,
        Measured(1 + float(factors[0]), float(errors[0])),
        Measured(float(factors[1]), float(errors[1])),
        way,
        joined(np.column_stack([marks[:-1], marks[1:]])[clear][slips], _WINDOW_S),
        np.column_stack([marks, surplus]),
    )


def _robust_fit(
    causes: Floats, effects: Floats, leeways: Floats, least_error: float, gross: float
) -> tuple[Floats, Floats, Mask]:
    """Return each cause's factor and its deviation, and which effects are grossly unexplained."""
    factors = np.zeros(len(leeways))
    # Standing still agrees with any factor, and says nothing of how large errors are.
    active = np.abs(causes[:, :2]).max(axis=1) >= 0.1 * np.abs(causes[:, :2]).max(axis=1).mean()
    for _ in range(12):
        misses = np.abs(effects - causes @ factors)
        error = max(1.48 * float(np.median(misses[active])), least_error)
        # Cauchy's weights. Between two bad windows, one that fits does so by chance.
        doubts = np.convolve(misses**2, np.ones(3) / 3, mode="same")
        weighed = causes.T / (error**2 + doubts / 2.4**2)
        covariance = np.linalg.inv(weighed @ causes + np.diag(leeways**-2.0))
        factors = covariance @ weighed @ effects
    return factors, np.sqrt(covariance.diagonal()), misses > max(gross, _OUTLIER_SIGMAS * error)
