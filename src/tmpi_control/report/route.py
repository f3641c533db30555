"""The charts of a route that was followed. A log is the columns of a tracking.csv."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle

from tmpi_control.geometry import Floats
from tmpi_control.report.chart import BLUE, GREEN, GREY, INK, ORANGE, Chart

Log = Mapping[str, Floats]
_MOST_PIECES = 1500
_AROUND_THE_END = 0.06
_USUAL_TOLERANCE = 0.01


def coloured_track(caption: str, log: Log, values: Floats, unit: str, path: Floats | None) -> Chart:
    """Chart the track over the path, coloured by the largest value on each piece."""
    chart = Chart(f"{caption} The dot is its start.", "x (m)", "y (m)", equal=True)
    if path is not None:
        chart.line(path[:, 0], path[:, 1], color=GREY, linewidth=0.8)
    firsts = np.arange(0, len(values), len(values) // _MOST_PIECES + 1)
    points = np.column_stack([log["x"], log["y"]])[[*firsts, -1]]
    pieces = LineCollection(
        list(np.stack([points[:-1], points[1:]], axis=1)), linewidth=3, capstyle="round", zorder=3
    )
    pieces.set_array(np.maximum.reduceat(values, firsts))
    pieces.set_clim(0, max(float(values.max()), 1e-6))
    chart.axes.add_collection(pieces)
    chart.axes.plot(*points[0], "o", color=INK, zorder=4)
    chart.colour_bar(pieces, unit)
    return chart


def lap_errors(laps: Sequence[Mapping[str, float]]) -> Chart:
    """Chart each lap's error."""
    chart = Chart("The error of each lap.", "lap", "cross-track error (mm)")
    for key, label in (("rms_cross_track_m", "RMS"), ("max_cross_track_m", "largest")):
        errors = [1000 * lap[key] for lap in laps]
        chart.line(range(1, len(laps) + 1), errors, label, marker="o", markersize=3)
    chart.axes.locator_params(axis="x", integer=True)
    chart.axes.set_ylim(bottom=0)
    return chart


def laps_overlaid(log: Log, laps: Sequence[slice]) -> Chart:
    """Chart the first and the last lap's error along the route."""
    chart = Chart("Offset to the left of the path.", "along the lap (m)", "cross-track error (mm)")
    for number, colour in {1: ORANGE, len(laps): BLUE}.items():
        remaining, errors = (log[name][laps[number - 1]] for name in ("remaining", "cross_track"))
        chart.line(
            remaining[0] - remaining, 1000 * errors, f"lap {number}", color=colour, linewidth=1.1
        )
    return chart


def arrival(log: Log, path: Floats, tolerance: float | None) -> Chart:
    """Chart the last centimetres, about the end of the path."""
    radius = tolerance or _USUAL_TOLERANCE
    chart = Chart(
        f"The robot's last steps, about the end. The circle's radius is {1000 * radius:g} mm.",
        "x (mm)",
        "y (mm)",
        equal=True,
    )
    track = np.column_stack([log["x"], log["y"]]) - path[-1]
    distances = np.hypot(*track.T)
    outside = np.flatnonzero(distances > max(_AROUND_THE_END, 2 * radius, 2 * distances[-1]))
    x, y = 1000 * track[outside[-1] if len(outside) else 0 :].T
    chart.axes.add_patch(Circle((0, 0), 1000 * radius, color=GREEN, alpha=0.2, linewidth=0))
    chart.axes.plot(0, 0, "+", color=INK)
    chart.line(x, y, color=BLUE, marker=".", markersize=3, linewidth=1)
    chart.axes.plot(x[-1], y[-1], "o", color=ORANGE)
    return chart
