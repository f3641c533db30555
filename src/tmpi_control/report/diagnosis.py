"""The page of an analysed bag."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import degrees
from pathlib import Path as File
from typing import Any

import numpy as np

from tmpi_control.analysis.figures import model_table
from tmpi_control.diagnosis.describe import config_note, describe_facts, verdict
from tmpi_control.diagnosis.diagnosis import Diagnosis
from tmpi_control.diagnosis.findings.controller import offsets_plot
from tmpi_control.diagnosis.findings.finding import NEVER, Finding, Plot, rates_plot
from tmpi_control.diagnosis.findings.odometry import intervals_plot
from tmpi_control.diagnosis.rates import SPEED, TURN_RATE
from tmpi_control.diagnosis.tracking import Tracking
from tmpi_control.geometry import Floats
from tmpi_control.paths.path import Path
from tmpi_control.report import plots
from tmpi_control.report.chart import GREY, RED, Chart
from tmpi_control.report.page import Section, write_page

_MOST_MARKS = 200
_FOLDED_FROM = 10


def write_diagnosis(
    diagnosis: Diagnosis, findings: Sequence[Finding], figures: dict[str, Any], file: File
) -> None:
    """Write the findings, and then all else that was measured."""
    sections = [
        Section(
            f"{number}. {finding.headline}",
            [_chart(finding.plot, finding.stretches)],
            paragraphs={"Evidence": finding.evidence, "What to do": finding.advice},
        )
        for number, finding in enumerate(findings, 1)
    ]
    if diagnosis.config:
        rows = [
            (owner, *item) for owner, values in diagnosis.config.items() for item in values.items()
        ]
        table = [("package", "parameter", "value"), *rows]
        sections.append(Section("For your config", table=table, note=config_note(figures)))
    sections += _measurements(diagnosis, figures)
    name = diagnosis.evidence.recording.path.resolve().name
    warnings = [f"Warning: {warning}." for warning in figures["warnings"]]
    write_page(file, f"tmpi_control bag: {name}", [verdict(figures), *warnings], sections)


def _measurements(diagnosis: Diagnosis, figures: dict[str, Any]) -> Iterator[Section]:
    rates, recording, reference = diagnosis.rates, diagnosis.evidence.recording, diagnosis.reference
    points = reference.points if isinstance(reference, Path) else None
    charts = [_chart(rates_plot(rates, axis)) for axis in (SPEED, TURN_RATE)]
    _, x, y, _ = recording.poses.T
    charts += [plots.track(x, y, points), _chart(intervals_plot(rates))]
    charts[-1].axes.set_ylim(0, 1150 * recording.spans.max() or 1)
    yield Section("The drive", charts, lines=describe_facts(figures)[len(figures["warnings"]) :])
    if diagnosis.estimate:
        table = model_table(figures["response"])
        note = "Terms that this driving did not show are left out."
        yield Section("The robot's model", [_fit(diagnosis)], table, note)
    if diagnosis.tracking:
        yield _plan(diagnosis, diagnosis.tracking)
    if diagnosis.errors:
        times, (offsets, headings) = rates.pose_times, diagnosis.errors
        errors = [
            Plot(
                "Offset to the left of the reference.",
                "cross-track error (m)",
                {"": (times, offsets)},
            ),
            Plot(
                "Yaw minus the reference's heading.", "heading error (rad)", {"": (times, headings)}
            ),
        ]
        yield Section("Errors", list(map(_chart, errors)))
    if episodes := recording.episodes:
        yield Section("Episodes", [plots.learning_curve({"": episodes}), plots.outcomes(episodes)])


def _chart(plot: Plot, marked: Floats = NEVER) -> Chart:
    chart = Chart(plot.caption, "time (s)", plot.unit)
    for name, (times, values) in plot.series.items():
        style = {"color": GREY, "linewidth": 2.2} if name.startswith("commanded") else {}
        chart.series(times, values, name, **style)
    chart.axes.margins(x=0)
    first, last = chart.axes.get_xlim()
    for start, end in marked[(marked[:, 1] >= first) & (marked[:, 0] <= last)][:_MOST_MARKS]:
        chart.axes.axvspan(start, end, color=RED, alpha=0.12)
    chart.axes.set_xlim(first, last)
    return chart


def _fit(diagnosis: Diagnosis) -> Chart:
    rates = diagnosis.rates
    plot = rates_plot(rates, TURN_RATE, diagnosis.most_steered)
    times = plot.series["measured"][0]
    model = times, np.interp(times, rates.times, rates.expected[TURN_RATE])
    caption = "The model's turning, on the most steered stretch."
    return _chart(Plot(caption, plot.unit, {**plot.series, "model": model}))


def _plan(diagnosis: Diagnosis, tracking: Tracking) -> Section:
    points = np.concatenate([np.vstack([path.points, (np.nan, np.nan)]) for path in tracking.paths])
    _, x, y, _ = tracking.plans.robot.T
    track = plots.track(x, y, points, f"the frame '{tracking.plans.frame}'")
    rows = [
        (
            f"{a.time:.1f}",
            a.ending.value.replace("_", " "),
            f"{a.distance:.3f}",
            "" if a.heading_error is None else f"{degrees(a.heading_error):+.1f}",
            f"{a.overshoot:.3f}",
            "" if a.settling is None else f"{a.settling:.1f}",
        )
        for a in tracking.arrivals
    ]
    header = ("time (s)", "goal", "distance (m)", "heading (°)", "overshoot (m)", "settling (s)")
    charts = [track, _chart(offsets_plot(diagnosis.rates, tracking))]
    return Section("The plan", charts, [header, *rows], folded=len(rows) > _FOLDED_FROM)
