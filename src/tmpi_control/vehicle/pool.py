"""Which drives are worth keeping, and how well a model explains them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from tmpi_control.geometry import Floats
from tmpi_control.vehicle.drives import Drive, steps_in
from tmpi_control.vehicle.estimate import MISFITS, Estimate
from tmpi_control.vehicle.fit import fit_model, seen_in
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.motion import PooledMotion
from tmpi_control.vehicle.residuals import NEGLIGIBLE_RATES, windowed_misfit

POOL_STEPS = 1500
"""Only this much driving is kept, so that an update takes a bounded time."""
SURPRISE = 2.5
"""A drive is unexplained if its misfit is this many times the usual."""
_NEWEST_KEPT = 5
_GROSS_SHARE = 0.08
_MOST_TRIMS = 4


def misfit_of(model: VehicleModel, drives: Sequence[Drive]) -> Floats:
    """Return the RMS errors of speed, turn rate and sideways speed."""
    motion = PooledMotion(drives)
    return windowed_misfit(motion, motion.observed - motion.predict(model))


def usual_misfit(estimate: Estimate, drives: Sequence[Drive] = ()) -> Floats:
    """Return the misfit to expect of drives. It grows with any speed beyond what was seen."""
    usual = np.array([estimate.misfit.get(name, np.inf) for name in MISFITS]) + NEGLIGIBLE_RATES
    known = estimate.seen.get("speed", 0.0)
    faster = seen_in(drives)["speed"] / known if drives and known else 1.0
    expected: Floats = usual * max(faster, 1)
    return expected


def fit_the_obedient(
    drives: Sequence[Drive], vehicle: type[VehicleModel] = VehicleModel
) -> tuple[Estimate, list[Drive]]:
    """Return the estimate from drives of which a few may have been disturbed, and the others."""
    estimate = fit_model(drives, vehicle=vehicle)
    for _ in range(_MOST_TRIMS):
        # Only a gross misfit counts, lest the very drives go that show a subtle trait.
        scale = np.array([estimate.seen[name] for name in ("speed", "turn_rate", "speed")])
        misfits = np.array([misfit_of(estimate.model, [drive]) for drive in drives])
        bearable = SURPRISE * np.median(misfits, axis=0) + _GROSS_SHARE * scale
        obedient = list(compress(drives, (misfits <= bearable).all(axis=1)))
        if len(obedient) == len(drives):
            break
        drives, estimate = obedient, fit_model(obedient, vehicle=vehicle)
    return estimate, list(drives)


def dullest_first(drives: Sequence[Drive]) -> list[int]:
    """Return the drives' numbers, by how much their commands change."""
    changes = np.array([drive.changes for drive in drives])
    interest = (changes / (changes.max(axis=0) + 1e-9)).sum(axis=1)
    return list(np.argsort(interest, kind="stable"))


def thinned(drives: Sequence[Drive]) -> list[Drive]:
    """Return a pool within its size. The dullest drives go first, and of equals the oldest."""
    excess = steps_in(drives) - POOL_STEPS
    older = drives[:-_NEWEST_KEPT]
    if excess <= 0 or not older:
        return list(drives)
    dullest = dullest_first(older)
    freed = np.cumsum([older[number].steps for number in dullest])
    dropped = set(dullest[: np.searchsorted(freed, excess, side="right")])
    return [drive for number, drive in enumerate(drives) if number not in dropped]
