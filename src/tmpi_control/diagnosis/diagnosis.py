"""All that is measured of one bag."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from tmpi_control.bags.driving import cruising_speed, fit_recordings, vehicle_of
from tmpi_control.bags.evidence import Evidence
from tmpi_control.bags.timeouts import with_timeouts
from tmpi_control.diagnosis.calibration import Calibration, against_gyro, against_localiser
from tmpi_control.diagnosis.config import Config, diff_drive_config, nav2_config, pursuit_config
from tmpi_control.diagnosis.freezes import Freeze, find_freezes
from tmpi_control.diagnosis.lookahead import best_lookahead, course_for
from tmpi_control.diagnosis.rates import MOVING, SPEED, TURN_RATE, Rates
from tmpi_control.diagnosis.response import (
    Disobedience,
    Limited,
    find_disobedience,
    find_driving_on,
    find_limits,
)
from tmpi_control.diagnosis.tracking import Tracking, errors_against, track_plans
from tmpi_control.diagnosis.wobble import Wobble, find_wobble
from tmpi_control.geometry import Floats, Line
from tmpi_control.paths.path import Path
from tmpi_control.vehicle.car import CarModel
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.fit import CannotTellError

_CONTROL_PERIODS = (0.05, 0.2)
_CAR_BENDS_IN_RADII = 1.5
_GENTLEST_BENDS = 0.5
"""In radians for each metre."""


@dataclass(frozen=True)
class Diagnosis:
    """What could not be measured, or was not found, is None or empty."""

    evidence: Evidence
    rates: Rates
    estimate: Estimate | None
    drives: list[Drive]
    why_no_estimate: str | None
    reference: Line | Path | None
    errors: tuple[Floats, Floats] | None
    """Each pose's offset from the reference, and its heading error."""
    tracking: Tracking | None
    freeze: Freeze | None
    disobedience: Disobedience | None
    driving_on: Floats
    limits: list[Limited]
    wobble: Wobble | None
    calibrations: list[Calibration]
    """The one that tells the turning best comes first."""
    config: Config

    @property
    def speed(self) -> float:
        """The usual commanded speed."""
        return cruising_speed(self.drives) if self.drives else 0.0

    @property
    def most_steered(self) -> Floats:
        """The stretch, as one row, on which the fit saw the most steering."""
        drive = max(self.drives, key=lambda drive: drive.changes[TURN_RATE])
        return self.rates.since_start(drive.poses[[0, -1], 0])[None]


def diagnose(
    evidence: Evidence, reference: Line | Path | None = None, vehicle: str | None = None
) -> Diagnosis:
    """Measure a recording, perhaps against a line or a path."""
    recording, why_no_estimate = with_timeouts(evidence.recording), None
    vehicle = vehicle_of([recording], vehicle)
    try:
        estimate, drives = fit_recordings([recording], vehicle)
    except CannotTellError as error:
        estimate, drives, why_no_estimate = None, [], str(error)
    rates = Rates(recording, estimate.model if estimate else None)
    errors = errors_against(recording.poses, reference) if reference else None
    tracking = evidence.plans and track_plans(rates, evidence.plans)
    planned = tracking.headings if tracking else np.full(len(rates.times), np.nan)
    if errors:
        planned = (recording.poses[:, 3] - errors[1])[rates.numbers[1:]]
    freeze = find_freezes(rates, evidence.gyro)
    frozen = rates.within(freeze.stretches if freeze else np.empty((0, 2)))
    found = [
        evidence.gyro and against_gyro(rates, evidence.gyro, frozen),
        evidence.localiser and against_localiser(rates, evidence.localiser, frozen),
    ]
    calibrations = sorted(filter(None, found), key=lambda each: each.turn.uncertainty)
    limits, wobble = find_limits(rates), find_wobble(rates, planned)
    config: Config = {}
    if estimate:
        config |= nav2_config(estimate, drives, limits, is_holonomic=recording.is_holonomic)
        paths = [reference] if isinstance(reference, Path) else tracking.paths if tracking else []
        config |= _pursuit(rates, estimate, cruising_speed(drives), paths, wobble)
    if calibrations and vehicle != "car" and not recording.is_holonomic:
        way = next((each.way for each in calibrations if each.way), None)
        config |= diff_drive_config(calibrations[0]._replace(way=way))
    return Diagnosis(
        evidence=evidence,
        rates=rates,
        estimate=estimate,
        drives=drives,
        why_no_estimate=why_no_estimate,
        reference=reference,
        errors=errors,
        tracking=tracking,
        freeze=freeze,
        disobedience=find_disobedience(rates, frozen),
        driving_on=find_driving_on(rates),
        limits=limits,
        wobble=wobble,
        calibrations=calibrations,
        config={name: values for name, values in config.items() if values},
    )


def _pursuit(
    rates: Rates, estimate: Estimate, speed: float, paths: list[Path], wobble: Wobble | None
) -> Config:
    if speed < MOVING[SPEED, 0] or estimate.model.turn.gain < 0:
        return {}
    steady = rates.smoothed(rates.measured, max(wobble.period if wobble else 0.0, 1.0))
    bends = np.abs(steady[TURN_RATE, steady[SPEED] > steady[SPEED].max() / 2])
    turn_rate = max(float(np.quantile(bends, 0.8)) if len(bends) else 0.0, _GENTLEST_BENDS * speed)
    period = float(np.clip(np.median(np.diff(rates.recording.commands[:, 0])), *_CONTROL_PERIODS))
    model = estimate.model
    if rates.recording.steers_by_angle and isinstance(model, CarModel):
        model = model.with_its_wheelbase_known
    turn_rate = min(turn_rate, speed / (_CAR_BENDS_IN_RADII * model.turning_radius + 1e-9))
    lookahead = best_lookahead(
        replace(estimate, model=model), course_for(paths, speed, turn_rate), speed, period
    )
    return pursuit_config(lookahead, speed) if lookahead else {}
