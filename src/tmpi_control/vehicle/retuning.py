"""Letting gains and timing follow the latest driving, and judging how much that changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.motion import DISTANCE, TURN, PooledMotion
from tmpi_control.vehicle.regression import SIGNIFICANT, Regression
from tmpi_control.vehicle.terms import model_of, terms_of

_AGREEING_SHARE = 0.8
"""So many of the drives must be the better for it, so that a brief nudge changes nothing."""
_LEAST_MATERIAL_SHARES = np.array([0.02, 0.04])
_MATERIAL_SPREADS = 2.5
_GENTLE_TURN = 0.2
"""Turning is compared against at least this many rad/s, since a straight has none."""


def retuned(pooled: Estimate, present: VehicleModel, drives: Sequence[Drive]) -> Estimate | None:
    """Return the pool's estimate fitted to these drives, if they clearly prefer it to `present`."""
    vehicle = type(present)
    biases = ["turn.bias"] if vehicle.is_car else ["turn.bias", "drive.bias"]
    values = dict.fromkeys(biases, 0.0) | terms_of(pooled)
    regression = Regression(PooledMotion(drives, vehicle), values, values)
    regression = regression.at(regression.polished(values))
    model = replace(model_of(regression.values, vehicle), noise=pooled.model.noise)
    weighting = regression.weighting
    gains = (weighting.residuals(present) ** 2 - weighting.residuals(model) ** 2).reshape(3, -1)
    by_drive = np.add.reduceat(gains.sum(axis=0), np.cumsum([0] + [d.steps for d in drives[:-1]]))
    if by_drive.sum() < 2 * SIGNIFICANT or np.mean(by_drive > 0) < _AGREEING_SHARE:
        return None
    uncertainty = {**pooled.uncertainty, **regression.uncertainty()}
    return replace(pooled, model=model, uncertainty=uncertainty)


def differs_materially(model: VehicleModel, former: VehicleModel, drives: Sequence[Drive]) -> bool:
    """Tell whether two models drive these drives more differently than the robot's own whims do."""
    motion = PooledMotion(drives)
    now, before = (motion.predict(each)[[DISTANCE, TURN]] for each in (model, former))
    sizes = np.linalg.norm(before, axis=1)
    sizes[TURN] = max(sizes[TURN], _GENTLE_TURN * float(np.linalg.norm(motion.duration)))
    spreads = np.array([former.noise.speed_spread, former.noise.turn_spread])
    shares = np.maximum(_MATERIAL_SPREADS * spreads, _LEAST_MATERIAL_SHARES)
    return bool((np.linalg.norm(now - before, axis=1) > shares * sizes).any())
