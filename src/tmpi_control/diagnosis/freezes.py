"""Finding a pose that stood still to the last digit while the robot did not."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

import numpy as np

from tmpi_control.bags.evidence import Gyro
from tmpi_control.diagnosis.rates import MOVING, TURN_RATE, Rates, runs_of
from tmpi_control.geometry import Floats, running_total

_SHORTEST_S = 0.4
_USUAL_HOLDS = 3.5
_TIME_TO_STOP_S = 1.0
_CLEAR_TURN_RATE = 0.15


class Proof(Enum):
    """What shows that the robot moved, the strongest first."""

    CAUGHT_UP = "caught_up"
    GYRO = "gyro"
    STOPPED_DEAD = "stopped_dead"


class Freeze(NamedTuple):
    """All the frozen stretches, and the best proof that any has."""

    stretches: Floats
    proof: Proof


def find_freezes(rates: Rates, gyro: Gyro | None) -> Freeze | None:
    """Return where the pose repeated, and not because the robot stood."""
    recording = rates.recording
    times = rates.pose_times
    repeats = (np.diff(recording.poses[:, 1:3], axis=0) == 0).all(axis=1)
    # Turning on the spot changes no position, so there the yaw must repeat too.
    during = np.minimum(np.searchsorted(rates.edges[1:], times[1:]), len(rates.spans) - 1)
    drives = np.abs(rates.expected[0, during]) > 2 * MOVING[0, 0]
    repeats &= drives | (np.diff(recording.poses[:, 3]) == 0)
    # A slow source behind a fast publisher holds each of its poses.
    holds = np.diff(times[np.r_[True, ~repeats]])
    usual = float(np.median(holds)) if len(holds) else recording.period
    runs = runs_of(repeats)
    runs = runs[np.diff(times[runs])[:, 0] > max(_SHORTEST_S, _USUAL_HOLDS * usual)]
    if not len(runs):
        return None
    starts, ends = times[runs].T

    def speeds(since: Floats, until: Floats) -> Floats:
        mean: Floats = np.abs(rates.travel_at(until) - rates.travel_at(since)) / (until - since)
        return mean

    soon = np.minimum(starts + _TIME_TO_STOP_S, ends)
    least = rates.extremes(np.abs(rates.expected), 0.0, _SHORTEST_S)[0]
    told = np.array([np.interp(starts, rates.times, row) for row in least])
    before = speeds(starts - usual, starts)
    is_told = told > 2 * MOVING
    is_fresh = np.interp(soon, rates.times, rates.command_age < _SHORTEST_S) == 1
    after = np.minimum(runs[:, 1], len(repeats) - 1)
    leap = np.array([recording.distances, np.abs(np.diff(np.unwrap(recording.poses[:, 3])))])
    caught_up = leap[:, after] > 2.5 * np.maximum(before, told) * usual + MOVING * _SHORTEST_S
    proofs = {
        Proof.CAUGHT_UP: (caught_up & (is_told | (before > 2 * MOVING))).any(axis=0),
        Proof.GYRO: _turned(rates, gyro, starts, ends),
        Proof.STOPPED_DEAD: (is_told & (before > 0.7 * told)).any(axis=0) & is_fresh,
    }
    is_frozen = np.any(list(proofs.values()), axis=0)
    if not is_frozen.any():
        return None
    return Freeze(times[runs[is_frozen]], next(proof for proof in Proof if proofs[proof].any()))


def _turned(rates: Rates, gyro: Gyro | None, starts: Floats, ends: Floats) -> np.ndarray:
    if gyro is None:
        return np.zeros(len(starts), dtype=bool)
    times = rates.since_start(gyro.rates[:, 0])
    heard = np.diff(times) * (np.diff(times) < _SHORTEST_S)
    yaws = np.interp(rates.edges, times, running_total(gyro.rates[1:, TURN_RATE] * heard))
    turn_rates = rates.smoothed(np.diff(yaws)[None] / rates.spans, _SHORTEST_S)[0]
    turning = running_total((np.abs(turn_rates) > _CLEAR_TURN_RATE) * rates.spans)
    seconds = np.diff(np.interp([starts, ends], rates.edges, turning), axis=0)[0]
    turned: np.ndarray = seconds > np.clip((ends - starts) / 10, _SHORTEST_S, 3.0)
    return turned
