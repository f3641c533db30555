"""The figures of `tmpi bag analyze`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from tmpi_control.analysis.distance import driven
from tmpi_control.analysis.figures import error_figures, fit_figures
from tmpi_control.bags.recording import Recording
from tmpi_control.diagnosis.arrivals import Arrival
from tmpi_control.diagnosis.calibration import Calibration, Measured
from tmpi_control.diagnosis.diagnosis import Diagnosis
from tmpi_control.diagnosis.findings.finding import Finding
from tmpi_control.diagnosis.tracking import Tracking
from tmpi_control.geometry import Floats, running_total
from tmpi_control.runs.records import CSV_COLUMNS


def figures_of(diagnosis: Diagnosis, findings: Sequence[Finding]) -> dict[str, Any]:
    """Return everything as JSON."""
    r, estimate, errors = diagnosis.evidence.recording, diagnosis.estimate, diagnosis.errors
    return {
        "findings": list(map(_finding, findings)),
        "config": diagnosis.config,
        **r.provenance(),
        "unused": diagnosis.evidence.unused,
        "messages": r.messages,
        "commands": len(r.commands),
        "steers_by_angle": r.steers_by_angle,
        "duration_s": round(float(np.ptp(r.poses[:, 0])), 3),
        "path_length_m": round(_length(r), 3),
        "odom_rate_hz": _rate(r.poses[:, 0]),
        "cmd_rate_hz": _rate(r.commands[:, 0]),
        "gaps": int(r.gaps.sum()),
        "longest_interval_s": round(float(r.spans.max()), 3),
        "jumps": int(r.jumps.sum()),
        **r.clock,
        "response": estimate and fit_figures(estimate, diagnosis.speed),
        "why_no_response": diagnosis.why_no_estimate,
        "odometry_checks": list(map(_calibration, diagnosis.calibrations)),
        "plan": diagnosis.tracking and _plan(diagnosis.tracking),
        "errors": errors
        and error_figures(errors[0], "cross_track", "m")
        | error_figures(errors[1], "heading", "rad"),
        "outcomes": dict(Counter(episode.outcome for episode in r.episodes)),
        "episodes": [dict(zip(CSV_COLUMNS, episode, strict=False)) for episode in r.episodes],
    }


def _length(recording: Recording) -> float:
    steps = np.diff(recording.poses[:, 1:3].T) * ~recording.jumps
    return float(driven(running_total(steps).T).sum())


def _rate(times: Floats) -> float:
    span = float(np.ptp(times)) if len(times) else 0.0
    return round((len(times) - 1) / span, 1) if span else 0.0


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "severity": finding.severity.name.lower(),
        "headline": finding.headline,
        "evidence": finding.evidence,
        "advice": finding.advice,
        **finding.figures,
        "stretches_s": finding.stretches.round(2).tolist(),
    }


def _calibration(calibration: Calibration) -> dict[str, Any]:
    def named(measured: Measured | None) -> dict[str, Any] | None:
        return measured and dict(zip(Measured._fields, map(_rounded, measured), strict=True))

    return {
        "source": calibration.source,
        "turn_ratio": named(calibration.turn),
        "distance_ratio": named(calibration.way),
        "veer_rad_m": named(calibration.veer),
    }


def _plan(tracking: Tracking) -> dict[str, Any]:
    return {
        "topic": tracking.plans.topic,
        "frame": tracking.plans.frame,
        "plans": len(tracking.plans.plans),
        "distance_m": round(float(tracking.weights.sum()), 3),
        "rms_cross_track_m": round(tracking.rms, 5),
        "max_cross_track_m": round(tracking.largest, 5),
        "arrivals": list(map(_arrival, tracking.arrivals)),
    }


def _arrival(arrival: Arrival) -> dict[str, Any]:
    return {
        "time_s": round(arrival.time, 2),
        "ending": arrival.ending.value,
        "distance_m": _rounded(arrival.distance),
        "heading_error_rad": _rounded(arrival.heading_error),
        "overshoot_m": _rounded(arrival.overshoot),
        "settling_s": _rounded(arrival.settling),
    }
