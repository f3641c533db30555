"""Findings on the reported pose."""

from __future__ import annotations

from collections.abc import Iterator
from math import degrees

import numpy as np

from tmpi_control.diagnosis.calibration import Calibration
from tmpi_control.diagnosis.diagnosis import Diagnosis
from tmpi_control.diagnosis.findings.finding import (
    NEVER,
    Finding,
    Plot,
    Severity,
    about_the_longest,
    rates_plot,
    sentences,
    to_set,
    when,
)
from tmpi_control.diagnosis.freezes import Freeze, Proof
from tmpi_control.diagnosis.rates import SPEED, Rates, joined, runs_of, seconds_in
from tmpi_control.geometry import Floats

_TURN_TOLERANCE, _WAY_TOLERANCE, _VEER_TOLERANCE = 0.05, 0.03, 0.03
_LEAST_GAP_S, _DEAD_AFTER_S = 0.5, 2.0
_PROOFS = {
    Proof.CAUGHT_UP: "It then leapt to where the robot had got to.",
    Proof.GYRO: "Meanwhile the gyro showed the robot turning.",
    Proof.STOPPED_DEAD: "It stopped dead from full speed, while the commands went on. "
    "Only an emergency stop that locks the wheels would look the same.",
}


def findings(diagnosis: Diagnosis) -> Iterator[Finding]:
    """Yield what is wrong with the odometry."""
    rates, freeze = diagnosis.rates, diagnosis.freeze
    if freeze:
        yield _frozen(rates, freeze)
    yield from _breaks(rates, freeze.stretches if freeze else NEVER)
    if finding := _died(rates):
        yield finding
    if slipping := [each for each in diagnosis.calibrations if len(each.slips)]:
        yield _slipped(rates, max(slipping, key=lambda each: seconds_in(each.slips)))
    wrong = (_miscalibrated(diagnosis, each) for each in diagnosis.calibrations)
    if finding := next(filter(None, wrong), None):
        yield finding


def _frozen(rates: Rates, freeze: Freeze) -> Finding:
    axis = int(np.abs(rates.commanded[SPEED, rates.within(freeze.stretches)]).sum() == 0)
    return Finding(
        "frozen_pose",
        Severity.UNSAFE,
        f"The pose was frozen for {seconds_in(freeze.stretches):.1f} s.",
        f"{rates.recording.odom_topic} repeated one pose {when(freeze.stretches)}. "
        + _PROOFS[freeze.proof],
        "A controller steers blind meanwhile. Look for a driver that republishes old values when "
        "it loses its encoders or its serial link, and make it fall silent instead.",
        rates_plot(rates, axis, freeze.stretches),
        freeze.stretches,
        {"proof": freeze.proof.value},
    )


def _breaks(rates: Rates, frozen: Floats) -> Iterator[Finding]:
    recording = rates.recording
    times = rates.pose_times
    is_jump = recording.jumps & ~np.isin(times[:-1], frozen[:, 1])
    if is_jump.any():
        stretches = joined(times[runs_of(is_jump)], 0.5)
        shown = about_the_longest(stretches, times)
        series = {
            name: (times[shown], recording.poses[shown, 1 + k]) for k, name in enumerate("xy")
        }
        turns = np.abs(np.diff(np.unwrap(recording.poses[:, 3])))[is_jump]
        yield Finding(
            "pose_jumps",
            Severity.MISBEHAVES,
            f"The pose jumped, by up to {recording.distances[is_jump].max():.2f} m "
            f"and {degrees(turns.max()):.0f}°.",
            f"{recording.odom_topic} moved far faster than this robot does {when(stretches)}.",
            "Odometry must be continuous. Look for a reset of the driver, two publishers on the "
            "topic, or a localiser's corrections, which belong between map and odom.",
            Plot("The reported position.", "position (m)", series),
            stretches,
        )
    was_moving = np.interp(times[:-1] - 0.2, rates.times, rates.is_moving) > 0
    is_gap = recording.gaps & (recording.spans > _LEAST_GAP_S) & was_moving
    if is_gap.any():
        stretches = times[runs_of(is_gap)]
        yield Finding(
            "odometry_gaps",
            Severity.MISBEHAVES,
            f"The odometry was missing for up to {recording.spans[is_gap].max():.1f} s.",
            f"{recording.odom_topic} usually comes every {1000 * recording.period:.0f} ms, but was "
            f"silent while the robot moved {when(stretches)}.",
            "Record on the robot itself, to tell its driver from the network. If the gaps are the "
            "network's, run the controller on the robot too.",
            intervals_plot(rates),
            stretches,
        )


def _died(rates: Rates) -> Finding | None:
    recording, end = rates.recording, rates.edges[-1]
    times = rates.since_start(recording.commands[:, 0])
    driving = times[recording.commands[:, 1:].any(axis=1) & (times > end)]
    if recording.missing or not len(driving) or driving[-1] < end + _DEAD_AFTER_S:
        return None
    series = {"measured": (rates.times, rates.measured[SPEED])}
    series["commanded"] = times, recording.commands[:, 1]
    return Finding(
        "odometry_ends",
        Severity.UNSAFE,
        f"The odometry ended {driving[-1] - end:.0f} s before the driving did.",
        f"The last pose on {recording.odom_topic} is at {end:.1f} s, but commands to move went on "
        f"until {driving[-1]:.1f} s.",
        "See why its driver died, and let the controller stop when its odometry is stale.",
        Plot("Commanded and measured speed.", "speed (m/s)", series),
        np.array([[end, driving[-1]]]),
    )


def intervals_plot(rates: Rates) -> Plot:
    """Return the time between poses, throughout."""
    times, spans = rates.pose_times[1:], rates.recording.spans
    return Plot("Time between poses.", "interval (ms)", {"": (times, (1000 * spans).round(2))})


def _surplus_plot(calibration: Calibration) -> Plot:
    times, surplus = calibration.surplus.T
    return Plot(
        f"How much further to the left the odometry has turned than {calibration.source}.",
        "heading difference (degrees)",
        {"": (times, np.degrees(surplus))},
    )


def _slipped(rates: Rates, calibration: Calibration) -> Finding:
    source, slips = calibration.source, calibration.slips
    turned = np.abs(np.diff(np.interp(slips, *calibration.surplus.T))).max()
    is_turn = turned > 0.2
    return Finding(
        "odometry_slips",
        Severity.MISBEHAVES,
        f"The odometry and {source} parted for {seconds_in(slips):.0f} s.",
        f"They agree elsewhere, but not {when(slips)}, where they differ "
        + (f"by up to {degrees(turned):.0f}°." if is_turn else "in the way that was driven."),
        "The wheels slipped, or the robot was held or pushed"
        + (", unless the localiser was lost." if calibration.way else ".")
        + " Lower the acceleration limits if it happens in starts or turns, and fuse a gyro into "
        "the odometry.",
        _surplus_plot(calibration) if is_turn else rates_plot(rates, SPEED, slips),
        slips,
        {"source": source},
    )


def _miscalibrated(diagnosis: Diagnosis, calibration: Calibration) -> Finding | None:
    source, turn, veer, way = calibration[:4]
    faults, evidence, advice = [], [], []
    if turn.differs_from(1, _TURN_TOLERANCE):
        faults.append(_misstates("turns", turn.value))
        evidence.append("turned {:.3f} ± {:.3f} rad for each reported one".format(*turn))
    if way and way.differs_from(1, _WAY_TOLERANCE):
        faults.append(_misstates("distances", way.value))
        evidence.append("drove {:.3f} ± {:.3f} m for each reported one".format(*way))
    if faults:
        multipliers = ("wheel_separation", "left_wheel_radius", "right_wheel_radius")
        if values := to_set(diagnosis.config, *(f"{name}_multiplier" for name in multipliers)):
            advice += [values, "Where one is not 1 now, multiply the two."]
        else:
            advice.append(
                f"Check the wheels' geometry in the driver, and the axes and units of {source}."
            )
    if veer.differs_from(0, _VEER_TOLERANCE):
        side, other = ("left", "right")[:: 1 if veer.value > 0 else -1]
        faults.append(f"misses a veer to the {side}")
        evidence.append("veered {:+.3f} ± {:.3f} rad in each metre, unreported".format(*veer))
        advice.append(
            f"The {other} wheel is the larger: add {abs(veer.value / turn.value) / 2:.3f} times "
            f"the wheel separation in metres to {other}_wheel_radius_multiplier, and take as much "
            f"from {side}_wheel_radius_multiplier."
        )
    if not faults:
        return None
    return Finding(
        "odometry_disagrees",
        Severity.IMPRECISE,
        f"The odometry {' and '.join(faults)}.",
        f"By {source}, the robot {', and '.join(evidence)}.",
        sentences(advice),
        _surplus_plot(calibration),
        figures={"source": source},
    )


def _misstates(what: str, truth: float) -> str:
    if truth < 0.2:
        return f"reports {what} that are {'reversed' if truth < -0.2 else 'not there'}"
    return f"{'over' if truth < 1 else 'under'}states {what} by {abs(1 / truth - 1):.0%}"
