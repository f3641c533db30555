"""A study's charts: the paper's Figures 4 to 7, and a sweep's."""

from __future__ import annotations

from typing import Any

import numpy as np

from tmpi_control.analysis.measures import WINDOW
from tmpi_control.analysis.study import Study
from tmpi_control.report.chart import COLOURS, INK, Chart, literal

_CURVES = {"steps_to_goal": "steps to the goal", "departures": f"departures in {WINDOW} episodes"}
_SWEPT = {
    "transitions_to_reliable": "transitions to 99% success",
    "transitions_to_last_departure": "transitions to the last departure",
    "best_steps": "best steps",
    "final_success_rate": "final success rate",
}
_DASHES = ("-", "--", "-.", ":")


def study_charts(study: Study, task: str) -> dict[str, Chart]:
    """Return a task's charts by name."""
    charts = {measure: study_curve(study, task, measure) for measure in _CURVES}
    if study.sweep:
        charts |= {f"sweep_{measure}": sweep_chart(study, task, measure) for measure in _SWEPT}
    return charts


def study_curve(study: Study, task: str, measure: str) -> Chart:
    """Chart `steps_to_goal` or `departures` against transitions, with 95% confidence bands."""
    label = _CURVES[measure]
    caption = f"Task {task}: {label}, with 95% confidence bands."
    chart = Chart(caption, "transitions", label, long_labels=True)
    for number, result in enumerate(study.on(task)):
        curve = result.measures.curve
        x = [window.transitions.mean or 0.0 for window in curve]
        mean, ci95 = np.array([getattr(window, measure) for window in curve], dtype=float).T
        marker = "o" if len(x) == 1 else None
        colour = chart.line(x, mean, result.learner, marker=marker, **_look(number))
        chart.axes.fill_between(
            x, np.maximum(mean - ci95, 0), mean + ci95, color=colour, alpha=0.15, linewidth=0
        )
    if measure == "steps_to_goal":
        optima = sorted({result.optimum_steps for result in study.on(task)})
        for optimum in optima:
            chart.axes.axhline(optimum, color=INK, linestyle=":", linewidth=1)
        chart.axes.set_ylim(0.85 * optima[0], min(chart.axes.get_ylim()[1], 2.8 * optima[-1]))
        chart.caption += " A dotted level is an optimum."
    return chart


def sweep_chart(study: Study, task: str, measure: str) -> Chart:
    """Chart a measure against the swept values, evenly spaced, with a line for each row."""
    label = _SWEPT[measure]
    caption = f"Task {task}: {label} by {study.sweep}, with 95% confidence intervals."
    chart = Chart(caption, literal(study.sweep), label, long_labels=True)
    swept = [result for result in study.on(task) if result.swept is not None]
    values = list(dict.fromkeys(str(result.swept) for result in swept))
    for number, row in enumerate(dict.fromkeys(result.row for result in swept)):
        results = [result for result in swept if result.row == row]
        x = [values.index(str(result.swept)) for result in results]
        mean, ci95 = np.array([getattr(r.measures, measure) for r in results], dtype=float).T
        if measure == "transitions_to_reliable":  # A mean of the lucky trials would flatter.
            mean[[r.measures.trials_reliable < study.trials for r in results]] = np.nan
        colour = chart.line(x, mean, row, marker="o", **_look(number))
        chart.axes.vlines(x, np.maximum(mean - ci95, 0), mean + ci95, color=colour, linewidth=1)
    if measure == "transitions_to_reliable":
        chart.caption += " A point is missing where a trial never got there."
    chart.axes.set_xticks(range(len(values)), [literal(value) for value in values])
    chart.axes.set_xlim(-0.3, len(values) - 0.7)
    return chart


def _look(number: int) -> dict[str, Any]:
    lap, place = divmod(number, len(COLOURS))
    return {"color": COLOURS[place], "linestyle": _DASHES[lap % len(_DASHES)]}
