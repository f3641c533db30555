"""Ramps that a fit has taken, but that nobody should be told of or planned for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.estimate import RAMP_RANGES, Estimate
from tmpi_control.vehicle.motion import DISTANCE, TURN, PooledMotion
from tmpi_control.vehicle.terms import model_of, terms_of

_CLEAR_SPEED, _CLEAR_TURN_RATE = 0.02, 0.1


def without_idle_ramps(estimate: Estimate, drives: Sequence[Drive]) -> Estimate:
    """Drop a very slow ramp that never held the robot back by much: gentle driving fits any."""
    motion, values = PooledMotion(drives), terms_of(estimate)
    fitted, kind = motion.predict(estimate.model), type(estimate.model)
    idle: tuple[str, ...] = ()
    for part, row, clear in (("drive", DISTANCE, _CLEAR_SPEED), ("turn", TURN, _CLEAR_TURN_RATE)):
        ramps = (f"{part}.acceleration", f"{part}.braking")
        rest = {name: value for name, value in values.items() if name not in ramps}
        change = np.abs(motion.predict(model_of(rest, kind)) - fitted)[row] / motion.duration
        is_slow = any(values.get(name, inf) < RAMP_RANGES[name][0] for name in ramps)
        if is_slow and change.max() < clear:
            values, idle = rest, (*idle, part)
    if values == terms_of(estimate):
        return estimate
    return replace(
        estimate,
        model=replace(model_of(values, kind), noise=estimate.model.noise),
        uncertainty={name: estimate.uncertainty[name] for name in values},
        assured={
            n: max(v, RAMP_RANGES[n][0]) if n.startswith(idle) else v
            for n, v in estimate.assured.items()
        },
    )
