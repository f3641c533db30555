"""Finding a turn rate that swings to and fro by itself."""

from __future__ import annotations

from enum import Enum
from math import radians, tau
from typing import NamedTuple

import numpy as np

from tmpi_control.diagnosis.rates import (
    MOVING,
    SPEED,
    TURN_RATE,
    Rates,
    joined,
    runs_of,
    seconds_in,
)
from tmpi_control.geometry import Floats

_SMOOTHING_S = 0.2
_LEAST_SWING = 0.12
"""In rad/s, from peak to trough."""
_NOISE_SIGMAS = 6.0
_LEAST_SWAY = radians(0.75)
_LONGEST_PERIOD_S = 10.0
_PERIOD_RATIO, _SWING_RATIO = 1.3, 2.0
"""By how much one cycle may differ from the next."""
_FEWEST_SWINGS, _SURE_SWINGS = 6, 20
_LEAST_SHARE = 0.1
"""Any long drive has a few regular swings by chance, so short wobbles must fill this much of it."""
_EXPLAINING_LAG = radians(40)
"""A robot that answers this much of a cycle late has used up the usual margin of stability."""
_KEY_PRESSES_S = 0.4
_LEAST_MATCH = 0.7
_SLALOM_WIDTH, _SCAN, _GROWING = 0.1, radians(20), 1.4
"""Wider swings may be meant, unless they grow."""
_PASSED_ON = 0.5
"""The share of a swing that must show in the commands, or in the plan, to be theirs."""


class Cause(Enum):
    """Where a wobble comes from."""

    DELAY = "delay"
    CONTROLLER = "controller"
    ROBOT = "robot"
    UNKNOWN = "unknown"


_MAY_BE_MEANT = (Cause.CONTROLLER, Cause.UNKNOWN)


class Wobble(NamedTuple):
    """The figures are those of the longest stretch."""

    stretches: Floats
    period: float
    amplitude: float
    """Of the turn rate."""
    cause: Cause
    lateness: float | None
    """Seconds by which the robot's swings follow those of its commands."""

    @property
    def sway(self) -> float:
        """The amplitude of the heading."""
        return self.amplitude * self.period / tau


def find_wobble(rates: Rates, planned: Floats) -> Wobble | None:
    """Return the wobble, if any. Swings that the plan has too are none; its heading may be NaN."""
    turn_rates = rates.smoothed(rates.measured, _SMOOTHING_S)[TURN_RATE]
    noise = 2**0.5 * rates.noise[TURN_RATE, 0] / _SMOOTHING_S
    peaks = _peaks(turn_rates, max(_LEAST_SWING, _NOISE_SIGMAS * noise))
    if len(peaks) <= _FEWEST_SWINGS:
        return None
    swings = np.abs(np.diff(turn_rates[peaks]))
    # The mean time of a swing's change is exact even where its peaks are flat.
    change = np.diff(turn_rates, append=turn_rates[-1])
    middles = np.add.reduceat(change * rates.edges[1:], peaks)[:-1] / np.diff(turn_rates[peaks])
    periods = middles[2:] - middles[:-2]
    is_regular = _alike(periods, _PERIOD_RATIO) & _alike(swings, _SWING_RATIO)[1:-1]
    is_regular &= periods[1:] < _LONGEST_PERIOD_S
    wobbles, most_swings = [], 0
    for first, end in runs_of(is_regular).tolist():
        count, steps = end - first + 3, slice(peaks[first], peaks[end + 3])
        if count < _FEWEST_SWINGS or _is_by_hand(rates, steps, count):
            continue
        if wobble := _judged(rates, steps, float(np.median(periods[first : end + 1])), planned):
            wobbles.append(wobble)
            most_swings = max(most_swings, count)
    if not wobbles:
        return None
    stretches = joined(np.concatenate([wobble.stretches for wobble in wobbles]), 1.0)
    if most_swings < _SURE_SWINGS and seconds_in(stretches) < _LEAST_SHARE * rates.moving_seconds:
        return None
    return max(wobbles, key=lambda w: seconds_in(w.stretches))._replace(stretches=stretches)


def _peaks(values: Floats, least_swing: float) -> list[int]:
    """Return the numbers of the peaks and troughs, by turns, that lie this far apart."""
    rising = np.diff(values) > 0
    turning = np.r_[0, np.flatnonzero(np.diff(rising)) + 1, len(values) - 1]
    peaks, last, direction = [0], float(values[0]), 0.0
    for number, value in zip(turning.tolist(), values[turning].tolist(), strict=True):
        if (value - last) * direction > 0:
            peaks[-1], last = number, value
        elif abs(value - last) >= least_swing:
            peaks.append(number)
            last, direction = value, value - last
    return peaks


def _alike(sizes: Floats, ratio: float) -> np.ndarray:
    alike: np.ndarray = (sizes[1:] < ratio * sizes[:-1]) & (sizes[:-1] < ratio * sizes[1:])
    return alike


def _is_by_hand(rates: Rates, steps: slice, swings: int) -> bool:
    """Tell whether commands were sparse, or held at various sizes.

    A controller sends all the time, and holds only its extremes.
    """
    commanded, ages = rates.commanded[TURN_RATE, steps], rates.command_age[steps]
    if _KEY_PRESSES_S < np.quantile(np.minimum(ages, 1e9), 0.75) < 1e9:
        return True
    is_held = np.abs(np.diff(commanded)) < 1e-6
    levels = np.unique(commanded[1:][is_held].round(2))
    return bool(is_held.mean() > 0.5 and len(levels) > max(3, swings / 2))


def _judged(rates: Rates, steps: slice, period: float, planned: Floats) -> Wobble | None:
    times, frequency = rates.times[steps], tau / period
    nearby = slice(max(2 * steps.start - steps.stop, 0), 2 * steps.stop - steps.start)
    own = slice(steps.start - nearby.start, steps.stop - nearby.start)

    def swinging(values: Floats) -> Floats:
        """Return what is left of nearby values, in our steps, without their mean over a cycle."""
        total = np.cumsum(values * rates.spans[nearby])
        before, after = (
            np.interp(times + side * period / 2, rates.edges[1:][nearby], total) for side in (-1, 1)
        )
        swings: Floats = values[own] - (after - before) / period
        return swings

    def amplitude_of(swings: Floats) -> float:
        return float(np.sqrt(2 * np.mean(swings**2)))

    measured = swinging(rates.measured[TURN_RATE, nearby])
    commanded = swinging(rates.commanded[TURN_RATE, nearby])
    sway = amplitude_of(swinging(rates.recording.travel[TURN_RATE, rates.numbers[1:][nearby]]))
    is_planned = np.isfinite(planned[steps]).mean() > 0.5
    if sway < _LEAST_SWAY or rates.is_sound[steps].mean() < 0.9:
        return None
    if is_planned and amplitude_of(swinging(_filled(planned[nearby]))) > _PASSED_ON * sway:
        return None
    cause, lateness = Cause.UNKNOWN, None
    if np.isfinite(rates.command_age[steps]).all():
        cause = Cause.ROBOT
        if amplitude_of(commanded) > _PASSED_ON * sway * frequency / 2:
            lateness, match = _lateness(times, commanded, measured, period)
            if match < _LEAST_MATCH:
                return None
            cause = Cause.DELAY if lateness * frequency > _EXPLAINING_LAG else Cause.CONTROLLER
    speed = float(np.abs(rates.measured[SPEED, steps]).mean())
    early, late = map(amplitude_of, np.array_split(measured, 2))
    is_slalom = 2 * sway * speed / frequency > _SLALOM_WIDTH and cause in _MAY_BE_MEANT
    is_scan = speed < MOVING[SPEED, 0] and sway > _SCAN
    if (is_slalom or is_scan) and not is_planned and late < _GROWING * early:
        return None
    return Wobble(times[None, [0, -1]], period, sway * frequency, cause, lateness)


def _filled(values: Floats) -> Floats:
    """Return headings without NaNs or steps of a whole turn."""
    known = np.flatnonzero(np.isfinite(values))
    filled: Floats = np.interp(np.arange(len(values)), known, np.unwrap(values[known]))
    return filled


def _lateness(
    times: Floats, commanded: Floats, measured: Floats, period: float
) -> tuple[float, float]:
    """Return the delay, within half a cycle, at which the commands best match, and how well."""
    delays = np.linspace(0, period / 2, 61)
    later = times >= times[0] + delays[-1]
    answer = measured[later] / (np.linalg.norm(measured[later]) + 1e-12)
    asked = np.interp(times[later] - delays[:, None], times, commanded)
    matches = asked @ answer / (np.linalg.norm(asked, axis=1) + 1e-12)
    return float(delays[matches.argmax()]), float(matches.max())
