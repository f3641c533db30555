"""Where a robot did not do as it was told: at its limits, or for no reason that its model knows."""

from __future__ import annotations

from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from tmpi_control.diagnosis.rates import (
    MOVING,
    SPEED,
    TURN_RATE,
    Mask,
    Rates,
    joined,
    runs_of,
    seconds_in,
)
from tmpi_control.geometry import Floats
from tmpi_control.vehicle.model import VehicleModel

_WINDOW_S = 0.7
_LEAST_S = 0.5
_LEEWAY_S, _LEEWAY_WITHOUT_A_MODEL_S = 0.3, 2.0
_SHARE = 0.35
_FLOOR = np.array([[0.025], [0.12]])
_SLOWEST_RAMPS = np.array([[0.04], [0.25]])
_NOISE_SIGMAS = 7.0
_TIMEOUT_S = 0.4
"""Many drives stop by themselves when commands have ceased for half a second."""
_LONGEST_TIMEOUT_S, _STREAM = 3.0, 50
_LOST_SHARE = 0.15
_LEAST_LIMITED_S, _LEAST_LIMITED_SHARE = 1.0, 0.05


class Disobedience(NamedTuple):
    """The figures are those of the longest stretch."""

    stretches: Floats
    axis: int
    commanded: float
    measured: float


class Limited(NamedTuple):
    """Commands that a top or a deadband cut."""

    term: str
    stretches: Floats
    axis: int
    """That which loses most."""
    commanded: float
    delivered: float
    """Both are mean sizes, over the stretches."""


def find_disobedience(rates: Rates, excused: Mask) -> Disobedience | None:
    """Return where the motion lay far outside all that could be expected about that time."""
    leeway = _LEEWAY_S if rates.model else _LEEWAY_WITHOUT_A_MODEL_S
    low, high = rates.extremes(rates.smoothed(rates.expected, _WINDOW_S), leeway, _LEEWAY_S)
    if not rates.model:  # A low gain may be a top, which smaller commands are not cut by.
        least, most = rates.extremes(rates.smoothed(rates.commanded, _WINDOW_S), leeway, _LEEWAY_S)
        low, high = np.minimum(low, least), np.maximum(high, most)
    may_have_stopped = rates.near(rates.command_age > _TIMEOUT_S, _LEEWAY_WITHOUT_A_MODEL_S, 0)
    low = np.where(may_have_stopped, np.minimum(low, 0), low)
    high = np.where(may_have_stopped, np.maximum(high, 0), high)
    measured = rates.smoothed(rates.measured, _WINDOW_S)
    nearest = np.clip(measured, low, high)
    bearable = _FLOOR + _SHARE * np.abs(nearest) + _NOISE_SIGMAS * rates.noise / _WINDOW_S
    unknown = excused | ~rates.is_sound | np.isinf(rates.command_age)
    unknown[0] = True  # The robot may have been told anything before the bag began.
    is_off = (np.abs(measured - nearest) > bearable) & ~rates.near(unknown, 1 + leeway, _WINDOW_S)
    if rates.recording.steers_by_angle:  # An angle that came with no speed is not known here.
        is_off[TURN_RATE] &= ~rates.near(
            rates.commanded[SPEED] == 0, _LEEWAY_WITHOUT_A_MODEL_S, _WINDOW_S
        )
    if not rates.model:  # It may be on a long ramp.
        closing = np.gradient(measured, axis=1) / rates.spans if len(rates.spans) > 1 else measured
        is_off &= closing * np.sign(nearest - measured) < _SLOWEST_RAMPS
    stretches = rates.edges[runs_of(np.logical_or(*is_off))]
    stretches = joined(stretches[np.diff(stretches)[:, 0] >= _LEAST_S], 1.5)
    if not len(stretches):
        return None
    longest = rates.within(stretches[None, np.diff(stretches).argmax()])
    axis = int(is_off[:, longest].sum(axis=1).argmax())
    first, end = max(runs_of(is_off[axis] & longest).tolist(), key=lambda run: run[1] - run[0])
    asked, done = (
        float(rows[axis, first:end].mean()) for rows in (rates.commanded, rates.measured)
    )
    return Disobedience(stretches, axis, asked, done)


def find_driving_on(rates: Rates) -> Floats:
    """Return where a robot went on obeying the last of a steady stream of commands."""
    intervals = np.diff(rates.recording.commands[:, 0])
    is_stream = len(intervals) > _STREAM and np.quantile(intervals, 0.9) < _TIMEOUT_S
    last_sent = rates.since_start(rates.recording.commands[:, 0]).max(initial=-inf)
    is_stale = (last_sent > 0) & (rates.times > last_sent + _LONGEST_TIMEOUT_S)
    is_told = (np.abs(rates.commanded) > MOVING).any(axis=0)
    stretches: Floats = rates.edges[runs_of(is_stale & is_told & rates.is_moving & is_stream)]
    return stretches[np.diff(stretches)[:, 0] >= _LEAST_S]


def find_limits(rates: Rates) -> list[Limited]:
    """Return the tops and deadbands of the model that cut its commands much, and often."""
    found = []
    for part in ("drive", "turn", "wheels") if rates.model else ():
        for entry, absent in (("top", inf), ("deadband", 0.0)):
            motor = getattr(rates.model, part)
            if getattr(motor, entry) != absent:
                assert rates.model
                free = replace(rates.model, **{part: replace(motor, **{entry: absent})})
                found.append(_limited(f"{part}.{entry}", rates, rates.model, free))
    return [limited for limited in found if limited]


def _limited(term: str, rates: Rates, model: VehicleModel, free: VehicleModel) -> Limited | None:
    asked, passed = (np.array(each.settled(*rates.commanded)) for each in (free, model))
    is_cut = np.abs(asked - passed) > np.maximum(_LOST_SHARE * np.abs(asked), MOVING / 2)
    is_cut &= np.abs(asked) > MOVING / 2
    stretches = rates.edges[runs_of(np.logical_or(*is_cut))]
    stretches = stretches[np.diff(stretches)[:, 0] > _LEEWAY_S]
    if seconds_in(stretches) < max(_LEAST_LIMITED_S, _LEAST_LIMITED_SHARE * rates.moving_seconds):
        return None
    during = rates.within(stretches)
    commanded, delivered = (np.abs(r[:, during]).mean(axis=1) for r in (asked, passed))
    axis = int(np.argmax((commanded - delivered) / (commanded + MOVING[:, 0])))
    done = float(np.abs(rates.expected[axis, during]).mean())
    return Limited(term, stretches, axis, float(commanded[axis]), done)
