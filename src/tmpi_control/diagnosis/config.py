"""Values for the config of other controllers, under the names in their source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf
from operator import attrgetter
from typing import Any

from tmpi_control.diagnosis.calibration import Calibration
from tmpi_control.diagnosis.response import Limited
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.untied import untied_uncertainty

Config = dict[str, dict[str, Any]]
MPPI = "nav2_mppi_controller"
SMOOTHER = "nav2_velocity_smoother"
PURSUIT = "nav2_regulated_pure_pursuit_controller"
DIFF_DRIVE = "diff_drive_controller"
_DRIVE_RAMPS = ("drive.acceleration", "drive.braking")
_TURN_RAMPS = ("turn.acceleration", "turn.braking")
_SURE_SHARE = 0.2
_SURE_DELAY_S = 0.05
"""One period of Nav2's controller, which resolves no delay more finely."""
_SURE_MULTIPLIER = 0.02


def nav2_config(
    estimate: Estimate, drives: Sequence[Drive], limits: list[Limited], *, is_holonomic: bool
) -> Config:
    """Return delays and limits. What the driving did not show is left out."""
    model = estimate.model
    measured = _measured(model, untied_uncertainty(estimate, drives))
    top_speed, top_turn_rate = _tops(estimate, limits)
    acceleration, braking = map(measured.get, _DRIVE_RAMPS)
    turn_acceleration, turn_braking = map(measured.get, _TURN_RAMPS)
    # MPPI has one limit on turning for both ways, so the fit's tie between them is no assumption.
    either_way = map(_measured(model, estimate.uncertainty).get, _TURN_RAMPS)
    mppi = {
        "model_delay_vx": measured.get("drive.delay"),
        "model_delay_wz": measured.get("turn.delay"),
        "ax_max": acceleration,
        "ax_min": _negated(braking),
        "az_max": min(filter(None, either_way), default=None),
        "vx_max": top_speed,
        "wz_max": top_turn_rate,
    }
    if model.is_car:  # Its turn axis is the steering, whose limits are no turn rates.
        radius = model.turning_radius if "turn.top" in measured else None
        return {MPPI: _tidy(mppi | {"az_max": None, "wz_max": None, "min_turning_r": radius})}
    sideways = None if is_holonomic else 0.0  # The model has no such axis to measure.
    smoother = {
        "max_accel": [acceleration, sideways, turn_acceleration],
        "max_decel": [_negated(braking), sideways, _negated(turn_braking)],
        "max_velocity": [top_speed, sideways, top_turn_rate],
    }
    # The smoother takes all axes at once, and a guess for one would hold the robot to it.
    whole = {name: axes for name, axes in smoother.items() if None not in axes}
    return {MPPI: _tidy(mppi), SMOOTHER: _tidy(whole)}


def pursuit_config(lookahead: float, speed: float) -> Config:
    """Return a fixed lookahead, and the time that scales it with speed."""
    return {PURSUIT: _tidy({"lookahead_dist": lookahead, "lookahead_time": lookahead / speed})}


def diff_drive_config(calibration: Calibration) -> Config:
    """Return the multipliers that would make the odometry true, if all are now 1."""
    turn, way = calibration.turn, calibration.way
    is_way_known = way and (way.uncertainty < _SURE_MULTIPLIER / 2 or way.differs_from(1, 0))
    radius = way.value if way and way.differs_from(1, 0) else 1.0
    multipliers = {}
    if turn.uncertainty < _SURE_MULTIPLIER and 0.2 < turn.value < 5:
        multipliers["wheel_separation_multiplier"] = radius / turn.value
    if is_way_known:
        multipliers |= {f"{side}_wheel_radius_multiplier": radius for side in ("left", "right")}
    return {DIFF_DRIVE: _tidy(multipliers, 3)}


def _measured(model: VehicleModel, uncertainty: Mapping[str, float]) -> dict[str, float]:
    """Return the terms and delays that the driving shows, and not merely leaves possible."""
    measured = {}
    for name, error in uncertainty.items():
        value = attrgetter(name)(model)
        if error < max(_SURE_SHARE * value, _SURE_DELAY_S * name.endswith("delay")):
            measured[name] = value
    return measured


def _negated(value: float | None) -> float | None:
    return None if value is None else -value


def _tops(estimate: Estimate, limits: list[Limited]) -> tuple[float | None, float | None]:
    """Return the tops that the commands ran into. The wheels' is shared between the axes."""
    model, terms = estimate.model, {limited.term for limited in limits}
    speed = model.drive.top if "drive.top" in terms else inf
    turn_rate = model.turn.top if "turn.top" in terms else inf
    if "wheels.top" in terms:
        top, half_track = model.wheels.top, model.wheels.half_track
        speed = min(speed, top)
        # If they ran into it only while driving straight, it says nothing of turning.
        if estimate.uncertainty["wheels.half_track"] <= half_track / 2:
            turn_rate = min(turn_rate, estimate.seen["turn_rate"], top / half_track / 2)
            speed = min(speed, top - half_track * turn_rate)
    return (speed if speed < inf else None), (turn_rate if turn_rate < inf else None)


def _tidy(values: dict[str, Any], decimals: int = 2) -> dict[str, Any]:
    def rounded(value: Any) -> Any:
        is_list = isinstance(value, list)
        return list(map(rounded, value)) if is_list else round(float(value), decimals) + 0.0

    return {name: rounded(value) for name, value in values.items() if value is not None}
