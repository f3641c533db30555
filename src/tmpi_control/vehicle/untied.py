"""How well the driving shows each delay and limit by itself.

A fit takes braking to be like accelerating, and driving to be timed like turning, until the
driving objects. So its model has values for what the robot never did.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import hypot, inf
from operator import attrgetter

from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.model import with_ties
from tmpi_control.vehicle.motion import PooledMotion
from tmpi_control.vehicle.regression import Regression
from tmpi_control.vehicle.terms import model_of, terms_of


def untied_uncertainty(estimate: Estimate, drives: Sequence[Drive]) -> dict[str, float]:
    """Return the likely error of each finite term, and of each axis's `delay`, with no ties.

    That is its standard deviation in a fit without them, together with how far it moved there.
    """
    model, tied = estimate.model, with_ties(terms_of(estimate))
    regression = Regression(PooledMotion(drives, type(model)), tied, {})
    regression = regression.at(regression.polished(tied))
    deviations = regression.uncertainty()
    for axis in ("drive", "turn"):
        parts = f"{axis}.dead_time", f"{axis}.lag"
        deviations[f"{axis}.delay"] = regression.deviation_of_sum(parts)
    untied = model_of(regression.values, type(model))
    return {
        name: hypot(deviation, attrgetter(name)(untied) - fitted)
        for name, deviation in deviations.items()
        if (fitted := attrgetter(name)(model)) < inf
    }
