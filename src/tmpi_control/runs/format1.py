"""Reading what policy files of format version 1 hold in another form."""

from __future__ import annotations

from tmpi_control.geometry import Floats
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.model import with_ties

_RESPONSE = (
    *("turn.dead_time", "turn.lag", "turn.gain", "turn.bias", "drive.gain", "drive.bias"),
    *("overhang", "noise.turn_spread", "noise.speed_spread", "noise.yaw", "noise.position"),
)


def estimate_of(response: Floats) -> Estimate:
    """Return the linear model in the array `policy.response`. It comes with no evidence."""
    return Estimate.from_json({"model": with_ties(dict(zip(_RESPONSE, response, strict=True)))})
