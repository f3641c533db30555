"""Findings on how the robot answers its commands."""

from __future__ import annotations

from collections.abc import Iterator
from operator import attrgetter

from tmpi_control.diagnosis.diagnosis import Diagnosis
from tmpi_control.diagnosis.findings.finding import (
    AXES,
    UNITS,
    Finding,
    Severity,
    rates_plot,
    sentences,
    to_set,
    when,
)
from tmpi_control.diagnosis.rates import SPEED, TURN_RATE, Rates, seconds_in
from tmpi_control.diagnosis.response import Disobedience, Limited
from tmpi_control.geometry import Floats
from tmpi_control.vehicle.estimate import Estimate

_GAIN_TOLERANCE = 0.25
_LONG_DELAY_S = 0.5
_STRONG_PULL = 0.3
"""In radians for each metre."""
_PARTS = {
    "drive": ("speed", "m/s"),
    "turn": ("turn rate", "rad/s"),
    "wheels": ("wheel speed", "m/s"),
}


def findings(diagnosis: Diagnosis) -> Iterator[Finding]:
    """Yield what is wrong with the robot."""
    rates, estimate = diagnosis.rates, diagnosis.estimate
    if diagnosis.disobedience:
        yield _disobeyed(rates, diagnosis.disobedience)
    if len(diagnosis.driving_on):
        yield _drives_on(rates, diagnosis.driving_on)
    gains = (estimate.model.drive.gain, estimate.model.turn.gain) if estimate else rates.gains[:, 0]
    for axis in (SPEED,) if rates.recording.steers_by_angle else (SPEED, TURN_RATE):
        doubt = estimate.uncertainty[("drive.gain", "turn.gain")[axis]] if estimate else 0.0
        if abs(gains[axis] - 1) > max(_GAIN_TOLERANCE, 4 * doubt):
            yield _wrong_gain(rates, axis, float(gains[axis]))
    if estimate:
        yield from (_limited(diagnosis, estimate, limited) for limited in diagnosis.limits)
        if estimate.model.turn.delay > _LONG_DELAY_S:
            yield _late(diagnosis, estimate)
        if abs(estimate.model.turn.bias) > _STRONG_PULL:
            yield _pulls(rates, estimate.model.turn.bias)


def _disobeyed(rates: Rates, disobedience: Disobedience) -> Finding:
    stretches, axis, commanded, measured = disobedience
    return Finding(
        "disobedience",
        Severity.UNSAFE if abs(measured) > abs(commanded) else Severity.MISBEHAVES,
        f"The robot did not obey for {seconds_in(stretches):.1f} s.",
        f"Its motion was no answer to {rates.recording.cmd_topic} {when(stretches)}. "
        f"At worst its {AXES[axis]} was {measured:.2f} {UNITS[axis]}, "
        f"for {commanded:.2f} commanded.",
        "No gain helps. Look at those times for a collision, an emergency stop or a reflex, or for "
        "a multiplexer or a second publisher between this topic and the motors.",
        rates_plot(rates, axis, stretches),
        stretches,
    )


def _drives_on(rates: Rates, stretches: Floats) -> Finding:
    return Finding(
        "no_timeout",
        Severity.UNSAFE,
        "The robot drives on when its commands cease.",
        f"Long after the last message on {rates.recording.cmd_topic}, it moved {when(stretches)}.",
        "Give its driver a timeout, such as diff_drive_controller's cmd_vel_timeout, and see why "
        "the sender fell silent.",
        rates_plot(rates, SPEED, stretches),
        stretches,
    )


def _wrong_gain(rates: Rates, axis: int, gain: float) -> Finding:
    gain = round(gain, 1) + 0.0 if abs(gain) < 0.05 else gain
    verb, geometry = (("drives", "wheel_radius"), ("turns", "wheel_separation"))[axis]
    return Finding(
        "reversed" if gain < 0 else "gain",
        Severity.UNSAFE if gain < 0 else Severity.MISBEHAVES if gain < 0.5 else Severity.IMPRECISE,
        f"The robot {verb} the wrong way."
        if gain < 0
        else f"The robot {verb} at {gain:.0%} of the commanded {AXES[axis]}.",
        f"Its steady {AXES[axis]} is {gain:.2f} times the command.",
        "Swap the sides, or the signs, of the motors or of the encoders in its driver."
        if gain < 0
        else f"Check {geometry} in its driver, and its motors' speed loop. If the commands were "
        f"all of one size, it may instead be at its top {AXES[axis]}.",
        rates_plot(rates, axis),
        figures={"axis": AXES[axis], "gain": round(gain, 3)},
    )


def _limited(diagnosis: Diagnosis, estimate: Estimate, limited: Limited) -> Finding:
    term, stretches, axis, commanded, delivered = limited
    (what, unit), value = _PARTS[term.partition(".")[0]], attrgetter(term)(estimate.model)
    if estimate.model.is_car and term == "turn.top":
        what, unit, value = "steering", "m of turning radius", estimate.model.turning_radius
    share = min(seconds_in(stretches) / diagnosis.rates.moving_seconds, 1)
    is_top = term.endswith("top")
    return Finding(
        "saturation" if is_top else "deadband",
        Severity.MISBEHAVES if is_top and term != "drive.top" else Severity.IMPRECISE,
        f"The {what} saturates at {value:.2f} {unit}, for {share:.0%} of the driving."
        if is_top
        else f"A {what} below {value:.2f} {unit} moves nothing, for {share:.0%} of the driving.",
        f"Commands were cut {when(stretches)}. There its {AXES[axis]} was "
        f"{delivered:.2f} {UNITS[axis]}, for {commanded:.2f} without that.",
        sentences(
            [
                "Its controller counts on motion that does not come.",
                to_set(diagnosis.config, "vx_max", "wz_max", "min_turning_r", "max_velocity"),
            ]
        )
        if is_top
        else "Keep the controller's slowest commands above that, as with pure pursuit's "
        "min_approach_linear_velocity, or compensate the friction in the motors' driver.",
        rates_plot(diagnosis.rates, axis, stretches),
        stretches,
        {"term": term, "value": round(value, 4), "share": round(share, 3)},
    )


def _late(diagnosis: Diagnosis, estimate: Estimate) -> Finding:
    turn = estimate.model.turn
    return Finding(
        "delay",
        Severity.IMPRECISE,
        f"The robot answers {turn.delay:.2f} s late.",
        f"Its turning follows the commands after {turn.dead_time:.2f} s of dead time and "
        f"{turn.lag:.2f} s of lag.",
        sentences(
            [
                "Dead time comes from queues and networks, and lag from filters and soft speed "
                "loops.",
                to_set(diagnosis.config, "model_delay_vx", "model_delay_wz", "lookahead_dist"),
            ]
        ),
        rates_plot(diagnosis.rates, TURN_RATE, diagnosis.most_steered),
        figures={"delay_s": round(turn.delay, 3)},
    )


def _pulls(rates: Rates, bias: float) -> Finding:
    side = "left" if bias > 0 else "right"
    return Finding(
        "pull",
        Severity.IMPRECISE,
        f"The robot pulls to the {side}.",
        f"Told to go straight, it drives a circle of {1 / abs(bias):.1f} m radius.",
        "Centre its steering."
        if rates.model and rates.model.is_car
        else f"Its {side} wheel is the slower. Look for drag, or a weak speed loop.",
        rates_plot(rates, TURN_RATE),
        figures={"curvature_rad_m": round(bias, 3)},
    )
