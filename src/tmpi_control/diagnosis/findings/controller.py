"""Findings on whatever controller was driving."""

from __future__ import annotations

from collections.abc import Iterator
from math import degrees, tau

import numpy as np

from tmpi_control.diagnosis.arrivals import GOAL_TOLERANCE, Arrival, Ending
from tmpi_control.diagnosis.diagnosis import Diagnosis
from tmpi_control.diagnosis.findings.finding import (
    Finding,
    Plot,
    Severity,
    about_the_longest,
    rates_plot,
    sentences,
    to_set,
    when,
)
from tmpi_control.diagnosis.rates import TURN_RATE, Rates, joined, runs_of
from tmpi_control.diagnosis.tracking import Tracking
from tmpi_control.diagnosis.wobble import Cause, Wobble

_LOOSE_RMS, _FAR_OFF = 0.05, 0.2
_OVERSHOOT, _DITHERING_S = 0.1, 10.0
_MOSTLY = 0.5
_DELAYS_AND_LIMITS = ("lookahead_dist", "model_delay_vx", "model_delay_wz", "az_max")


def findings(diagnosis: Diagnosis) -> Iterator[Finding]:
    """Yield what is wrong with the steering."""
    if diagnosis.wobble:
        yield _wobbles(diagnosis, diagnosis.wobble)
    if tracking := diagnosis.tracking:
        if tracking.rms > _LOOSE_RMS or tracking.largest > _FAR_OFF:
            yield _strays(diagnosis, tracking)
        yield from _arrivals(diagnosis, tracking)


def _wobbles(diagnosis: Diagnosis, wobble: Wobble) -> Finding:
    stretches, period, amplitude, cause, lateness = wobble
    seconds = lateness or 0.0
    is_unplanned = not (diagnosis.tracking or diagnosis.reference) and cause is not Cause.ROBOT
    late = f"It answers {seconds:.2f} s late, or {360 * seconds / period:.0f}° of a cycle"
    verdict, why, advice = {
        Cause.DELAY: (
            ", which its delay explains",
            f"{late}, so each correction feeds the next swing. {_ramp_share(diagnosis, wobble)}",
            to_set(diagnosis.config, *_DELAYS_AND_LIMITS)
            or f"Give pure pursuit a lookahead of {3 * seconds:.2f} s of driving.",
        ),
        Cause.CONTROLLER: (
            ", which its delay does not explain",
            f"{late}: too little to be the main cause. The commands themselves swing.",
            "Look for a rough path or a jittering localiser, and lower the controller's gain. "
            + to_set(diagnosis.config, "lookahead_dist"),
        ),
        Cause.ROBOT: (
            ", under steady commands",
            "The commands do not swing, so neither the controller nor the delay is the cause.",
            "Lower the gains of its motors' speed loops, and check its casters and wheels.",
        ),
        Cause.UNKNOWN: (
            "",
            "Without commands, the bag cannot tell whether a delay explains it.",
            "Record the velocity commands too.",
        ),
    }[cause]
    return Finding(
        "wobble",
        Severity.MISBEHAVES,
        f"The robot wobbles with a period of {period:.1f} s{verdict}.",
        f"Its heading swings by ±{degrees(wobble.sway):.0f}° and its turn rate by "
        f"±{amplitude:.2f} rad/s {when(stretches)}. {why}".strip()
        + " With no plan in the bag, a slalom on purpose would look the same." * is_unplanned,
        advice.strip(),
        rates_plot(diagnosis.rates, TURN_RATE, stretches),
        stretches,
        {
            "period_s": round(period, 2),
            "amplitude_rad_s": round(amplitude, 3),
            "cause": cause.value,
            "lateness_s": None if lateness is None else round(lateness, 3),
        },
    )


def _ramp_share(diagnosis: Diagnosis, wobble: Wobble) -> str:
    if not diagnosis.estimate:
        return ""
    turn = diagnosis.estimate.model.turn
    if wobble.amplitude * tau / wobble.period < 0.8 * abs(turn.gain) * turn.acceleration:
        return ""
    return (
        f"Of that, {turn.delay:.2f} s is delay, and the rest comes from its limit of "
        f"{turn.acceleration:.1f} rad/s²."
    )


def offsets_plot(rates: Rates, tracking: Tracking) -> Plot:
    """Return the error against the plans, throughout."""
    series = {"": (rates.edges[1:], 1000 * tracking.offsets)}
    return Plot("Offset to the left of the latest plan.", "cross-track error (mm)", series)


def _strays(diagnosis: Diagnosis, tracking: Tracking) -> Finding:
    rates, offsets = diagnosis.rates, np.nan_to_num(tracking.offsets)
    far = min(_FAR_OFF, tracking.largest / 2)
    stretches = joined(rates.edges[runs_of((np.abs(offsets) > far) & (tracking.weights > 0))], 1.0)
    speed, turn_rate = rates.smoothed(rates.measured, 1.0)
    inward = offsets * turn_rate * np.sign(speed) * tracking.weights
    inside = inward.sum() / (np.abs(inward).sum() + 1e-12)
    habit = "cuts corners" if inside > _MOSTLY else "runs wide" if inside < -_MOSTLY else "strays"
    return Finding(
        "plan_error",
        Severity.MISBEHAVES if tracking.largest > 2 * _FAR_OFF else Severity.IMPRECISE,
        f"The robot {habit}, up to {1000 * tracking.largest:.0f} mm from its plan.",
        f"It is {1000 * tracking.rms:.0f} mm RMS off {tracking.plans.topic}, and over "
        f"{1000 * far:.0f} mm {when(stretches)}.",
        sentences(
            [
                "Unless it was avoiding obstacles, its controller does not fit it.",
                to_set(diagnosis.config, *_DELAYS_AND_LIMITS),
            ]
        ),
        offsets_plot(rates, tracking),
        stretches,
        {"habit": habit},
    )


def _arrivals(diagnosis: Diagnosis, tracking: Tracking) -> Iterator[Finding]:
    arrivals = tracking.arrivals

    def finding(
        kind: str, bad: list[Arrival], worst: Arrival, headline: str, advice: str
    ) -> Finding:
        rates, stretches = diagnosis.rates, np.array([[a.time, a.time] for a in bad])
        times = rates.since_start(tracking.plans.robot[:, 0])
        shown = about_the_longest(
            np.array([[worst.time - 5 - (worst.settling or 0), worst.time]]), times
        )
        distances = np.hypot(*(tracking.plans.robot[shown, 1:3] - worst.goal).T)
        return Finding(
            kind,
            Severity.MISBEHAVES if kind == "missed_goal" else Severity.IMPRECISE,
            headline,
            f"That is so of {len(bad):,} of its {len(arrivals):,} goals, {when(stretches)}."
            if len(arrivals) > 1
            else f"It came to rest at {worst.time:.1f} s, {worst.distance:.2f} m from the end.",
            advice,
            Plot(
                "Distance from the end of the plan.",
                "distance (m)",
                {"": (times[shown], distances)},
            ),
            stretches,
        )

    if bad := [a for a in arrivals if a.ending is Ending.STOPPED_SHORT]:
        worst = max(bad, key=lambda a: a.distance)
        headline = f"The robot stopped {worst.distance:.2f} m from its goal."
        advice = "Unless the goal was cancelled, see the controller's log for why it gave up."
        yield finding("missed_goal", bad, worst, headline, advice)
    if bad := [a for a in arrivals if a.overshoot > _OVERSHOOT]:
        worst = max(bad, key=lambda a: a.overshoot)
        headline = f"The robot overshot its goal by {worst.overshoot:.2f} m."
        advice = "Its controller brakes too late. " + to_set(
            diagnosis.config, "model_delay_vx", "ax_min", "max_decel"
        )
        yield finding("overshoot", bad, worst, headline, advice.strip())
    if bad := [a for a in arrivals if (a.settling or 0) > _DITHERING_S and a.reversals > 2]:
        worst = max(bad, key=lambda a: a.settling or 0)
        headline = f"The robot took {worst.settling:.0f} s over its last {GOAL_TOLERANCE} m."
        advice = "Widen xy_goal_tolerance and yaw_goal_tolerance to what it can hit. " + to_set(
            diagnosis.config, "model_delay_wz", "az_max"
        )
        yield finding("dithering", bad, worst, headline, advice.strip())
