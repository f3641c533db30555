"""Values for the config of other controllers, under the names in their source."""

from __future__ import annotations

from math import inf
from operator import attrgetter
from typing import Any

from tmpi_control.diagnosis.calibration import Calibration
from tmpi_control.diagnosis.response import Limited
from tmpi_control.vehicle.estimate import RAMP_RANGES, Estimate

Config = dict[str, dict[str, Any]]
MPPI = "nav2_mppi_controller"
SMOOTHER = "nav2_velocity_smoother"
PURSUIT = "nav2_regulated_pure_pursuit_controller"
DIFF_DRIVE = "diff_drive_controller"
_SURE_SHARE = 0.2
_SURE_MULTIPLIER = 0.02


def nav2_config(estimate: Estimate, limits: list[Limited]) -> Config:
    """Return delays and limits. What the driving did not show is left out."""
    model = estimate.model
    turns_by_rate = not model.is_car
    ramps = {name: _ramp(estimate, name) for name in RAMP_RANGES}
    turning = [ramps["turn.acceleration"], ramps["turn.braking"]]
    top_speed, top_turn_rate = _tops(estimate, limits)
    mppi = {
        "model_delay_vx": model.drive.delay if estimate.seen["speed"] else None,
        "model_delay_wz": model.turn.delay,
        "ax_max": ramps["drive.acceleration"],
        "ax_min": (braking := ramps["drive.braking"]) and -braking,
        "az_max": min(filter(None, turning), default=None) if turns_by_rate else None,
        "vx_max": top_speed,
        "wz_max": top_turn_rate if turns_by_rate else None,
        "min_turning_r": model.turning_radius or None,
    }
    smoother: dict[str, Any] = {}
    # The smoother takes both axes at once. One without a limit gets what it was seen to manage.
    for key, sign, entry in (("max_accel", 1, "acceleration"), ("max_decel", -1, "braking")):
        names = f"drive.{entry}", f"turn.{entry}"
        if any(ramps[name] for name in names):
            x, theta = (sign * (ramps[name] or estimate.ramp(name)) for name in names)
            smoother[key] = [x, 0.0, theta]
    if top_speed or top_turn_rate:
        seen = estimate.seen
        smoother["max_velocity"] = [
            top_speed or seen["speed"],
            0.0,
            top_turn_rate or seen["turn_rate"],
        ]
    return {MPPI: _tidy(mppi), SMOOTHER: _tidy(smoother) if turns_by_rate else {}}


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


def _ramp(estimate: Estimate, name: str) -> float | None:
    """Return a limit if it was measured, and not merely assumed to be like another."""
    fitted: float = attrgetter(name)(estimate.model)
    term = name if name in estimate.uncertainty else name.replace("braking", "acceleration")
    is_measured = fitted < inf and estimate.uncertainty.get(term, inf) < _SURE_SHARE * fitted
    is_shown = term == name or estimate.ramp(name) > min(fitted, RAMP_RANGES[name][1]) / 2
    return fitted if is_measured and is_shown else None


def _tops(estimate: Estimate, limits: list[Limited]) -> tuple[float | None, float | None]:
    """Return the tops that the commands ran into. The wheels' is shared between the axes."""
    model, terms = estimate.model, {limited.term for limited in limits}
    speed = model.drive.top if "drive.top" in terms else inf
    turn_rate = model.turn.top if "turn.top" in terms else inf
    if "wheels.top" in terms:
        top, half_track = model.wheels.top, model.wheels.half_track
        if estimate.uncertainty["wheels.half_track"] > half_track / 2:
            half_track = 1e-9  # It was seen only while driving straight.
        turn_rate = min(turn_rate, estimate.seen["turn_rate"], top / half_track / 2)
        speed = min(speed, top - half_track * turn_rate)
    return (speed if speed < inf else None), (turn_rate if turn_rate < inf else None)


def _tidy(values: dict[str, Any], decimals: int = 2) -> dict[str, Any]:
    def rounded(value: Any) -> Any:
        is_list = isinstance(value, list)
        return list(map(rounded, value)) if is_list else round(float(value), decimals) + 0.0

    return {name: rounded(value) for name, value in values.items() if value is not None}
