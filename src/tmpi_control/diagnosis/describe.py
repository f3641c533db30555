"""The figures of `tmpi bag analyze` as sentences."""

from __future__ import annotations

from collections import Counter
from math import degrees
from typing import Any

from tmpi_control.analysis.figures import describe_response, with_uncertainty
from tmpi_control.diagnosis.config import PURSUIT, SMOOTHER

Figures = dict[str, Any]
_ENDINGS = {
    "arrived": "came to rest",
    "overran": "ran past, and came to rest",
    "cancelled": "was cancelled",
    "stopped_short": "stopped short,",
    "replaced": "was given another goal",
    "unfinished": "was still under way as the bag ended,",
}


def verdict(figures: Figures) -> str:
    """Return the worst finding, or else that there is none and what could not be looked at."""
    if findings := figures["findings"]:
        more = len(findings) - 1
        return f"{findings[0]['headline']}" + f" {more} more finding{'s' * (more > 1)}." * (
            more > 0
        )
    if not figures["complete"]:
        return "No fault was found in the part of the bag that could be read."
    if not figures["response"]:
        return "No fault was found, but the bag does not show how the robot answers commands."
    return "No fault was found."


def describe_findings(figures: Figures) -> list[str]:
    """Return the findings, the worst first, as text for a terminal."""
    return [
        f"{number}. {finding['headline']}\n   {finding['evidence']}\n   {finding['advice']}"
        for number, finding in enumerate(figures["findings"], 1)
    ] or [verdict(figures)]


def describe_config(figures: Figures) -> list[str]:
    """Return a line for each package that values were found for."""
    lines = [
        f"  {owner}: " + ", ".join(f"{name}: {value}" for name, value in values.items())
        for owner, values in figures["config"].items()
    ]
    return ["", f"For your config. {config_note(figures)}", *lines] if lines else []


def config_note(figures: Figures) -> str:
    """Return what the values hold for."""
    pursuit = figures["config"].get(PURSUIT)
    speed = pursuit and pursuit["lookahead_dist"] / pursuit["lookahead_time"]
    lookahead = f"; the lookahead is for a smooth path at about {speed:.1f} m/s" if speed else ""
    sideways = " The smoother's y is 0 because no command was to move sideways."
    has_smoother = SMOOTHER in figures["config"]
    return f"Each value is what this driving showed{lookahead}.{sideways * has_smoother}"


def describe_facts(f: Figures) -> list[str]:
    """Return all that was measured, a sentence or two for each subject."""
    lines = [
        *(f"Warning: {warning}." for warning in f["warnings"]),
        f"The robot drove {f['path_length_m']:.2f} m in {f['duration_s']:.1f} s"
        + ("." if f["complete"] else ", in the part of the bag that could be read."),
        describe_response(f["response"], by_angle=f["steers_by_angle"])
        if f["response"]
        else f"The bag cannot tell how the robot answers commands: {f['why_no_response']}.",
        *map(_describe_check, f["odometry_checks"]),
        *([_describe_plan(f["plan"])] if f["plan"] else []),
        *(f"Not used: {reason}." for reason in f["unused"]),
    ]
    if f["errors"]:
        lines.append(
            "Cross-track error: {rms_cross_track_m:.3f} m RMS, {max_cross_track_m:.3f} m at "
            "most. Heading error: {rms_heading_rad:.3f} rad RMS.".format(**f["errors"])
        )
    if f["episodes"]:
        lines.append(f"Episodes: {_counted(f['outcomes'])}.")
    return [
        *lines,
        f"Odometry: {f['odom_topic']}, {f['messages']:,} messages at {f['odom_rate_hz']} Hz.",
        f"Commands: {f['cmd_topic']}, {f['commands']:,} messages at {f['cmd_rate_hz']} Hz."
        if f["cmd_topic"]
        else "Commands: none found.",
        f"Gaps: {f['gaps']} (longest interval {f['longest_interval_s']:.2f} s). "
        f"Jumps: {f['jumps']} of the pose, {f['time_jumps']} of time. "
        f"Unusable poses: {f['unusable_poses']}.",
        _describe_clock(f),
    ]


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{n:,} {name.replace('_short', ' short')}" for name, n in counts.items())


def _describe_check(check: Figures) -> str:
    ratios = [
        f"{verb} {with_uncertainty(check[key], 'times')}"
        for verb, key in (("turns", "turn_ratio"), ("drives", "distance_ratio"))
        if check[key] and check[key]["uncertainty"] < 0.2
    ]
    if not ratios:
        return f"There is too little driving to hold the odometry against {check['source']}."
    return f"By {check['source']}, the robot {' and '.join(ratios)} as far as its odometry says."


def _describe_plan(plan: Figures) -> str:
    arrivals, last = plan["arrivals"], plan["arrivals"][-1]
    sentence = (
        f"Over {plan['distance_m']:.2f} m it was {1000 * plan['rms_cross_track_m']:.1f} mm RMS, "
        f"and at most {1000 * plan['max_cross_track_m']:.1f} mm, off "
        + (f"the latest of {plan['plans']:,} plans" if plan["plans"] > 1 else "the plan")
        + f" on {plan['topic']}."
    )
    if len(arrivals) > 1:
        sentence += f" Goals: {_counted(Counter(a['ending'] for a in arrivals))}."
    turned = last["heading_error_rad"]
    return (
        f"{sentence} {'At the last it' if len(arrivals) > 1 else 'It'} {_ENDINGS[last['ending']]} "
        f"{last['distance_m']:.3f} m"
        + (f" and {abs(degrees(turned)):.0f}°" if turned is not None else "")
        + " from the end."
    )


def _describe_clock(figures: Figures) -> str:
    skew = figures["clock_skew_s"]
    if figures["time_from"] == "receipt" or skew is None:
        return "The stamps are unusable, so times of receipt were used."
    pace = figures["real_time_factor"]
    if abs(skew) > 1e8 or (pace and abs(pace - 1) > 0.05):
        return f"The stamps are simulated or unset time, running at {pace} times the recorder's."
    if abs(skew) < 0.005:
        return "Clock skew: none."
    direction = "ahead" if skew > 0 else "behind"
    return f"Clock skew: the odometry's stamps are {abs(skew):.2f} s {direction}."
