"""The values from which a fit without a former one starts."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from math import inf

import numpy as np

from tmpi_control.vehicle.motion import DISTANCE, SIDEWAYS, TURN, PooledMotion
from tmpi_control.vehicle.terms import LONGEST_S, Values, model_of

_DEAD_TIMES = np.arange(0.0, LONGEST_S, 0.05).tolist()
_CLEAR_OVERHANG = 0.1
_STEERING_LAGS = (0.0, 0.2, 0.5, 1.0)
_STEERING_SHARES = (inf, 0.7, 0.5, 0.35, 0.25, 0.17, 0.12, 0.08, 0.05, 0.03)


def rough_values(motion: PooledMotion) -> Values:
    """Return the best robot that has only gains and a dead time; for a car, its steering too."""
    timings = [{"turn.dead_time": dead_time} for dead_time in _DEAD_TIMES]
    if not motion.vehicle.is_car:
        return _best(motion, timings, TURN)
    # A car's two axes have nothing in common, and most commands may lie beyond its steering.
    drive = {
        "drive.dead_time": _best(motion, timings, DISTANCE)["turn.dead_time"],
        "drive.lag": 0.0,
    }
    widest = float(np.quantile(np.abs(motion.steering[motion.steering != 0]), 0.95))
    trials = (
        drive | timing | {"turn.lag": lag} | ({"turn.top": share * widest} if share < inf else {})
        for share, lag, timing in product(_STEERING_SHARES, _STEERING_LAGS, timings[:14:2])
    )
    values = _best(motion, trials, TURN)
    turns, sideways = motion.observed[[TURN, SIDEWAYS]]
    if abs(overhang := float(turns @ sideways / (turns @ turns + 1e-12))) > _CLEAR_OVERHANG:
        values["overhang"] = overhang
    return values | {"turn.gain": values["turn.gain"] / (values["drive.gain"] or 1.0)}


def _best(motion: PooledMotion, trials: Iterable[Values], row: int) -> Values:
    """Return the trial, with its best gains, that explains most of one row of the motion."""
    observed, candidates = motion.observed[[DISTANCE, TURN]], []
    for trial in trials:
        ideal = motion.predict(model_of(trial, motion.vehicle))[[DISTANCE, TURN]]
        gains = (ideal * observed).sum(axis=1) / ((ideal**2).sum(axis=1) + 1e-12)
        values = {"drive.gain": gains[DISTANCE], "turn.gain": gains[TURN]} | trial
        candidates.append((np.linalg.norm(observed[row] - gains[row] * ideal[row]), values))
    return min(candidates, key=lambda candidate: candidate[0])[1]
