"""The charts that pages of runs and of bags are made of."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import pi

import numpy as np

from tmpi_control.geometry import Floats
from tmpi_control.learning.policy import Policy
from tmpi_control.report.chart import BLUE, GREEN, GREY, INK, ORANGE, RED, Chart
from tmpi_control.runs.records import EpisodeRecord, Track
from tmpi_control.settings import Settings
from tmpi_control.task.episode import OUTCOMES, SUCCESS
from tmpi_control.vehicle.drivetrain import Drivetrain
from tmpi_control.vehicle.model import VehicleModel

_WINDOWS = 20
_OUTCOME_COLOURS = (GREEN, RED, ORANGE, GREY)


def _windows(episodes: Sequence[EpisodeRecord]) -> list[Sequence[EpisodeRecord]]:
    size = -(-len(episodes) // _WINDOWS)
    return [episodes[first : first + size] for first in range(0, len(episodes), size)]


def learning_curve(runs: Mapping[str, Sequence[EpisodeRecord]]) -> Chart:
    """Chart the steps that successful episodes took, against all steps driven."""
    chart = Chart(
        "Mean steps of the successful episodes, as the run goes on.",
        "steps driven",
        "steps to the goal",
    )
    for name, episodes in runs.items():
        points = [
            (window[-1].total_steps, np.mean(steps))
            for window in _windows(episodes)
            if (steps := [record.steps for record in window if record.outcome == SUCCESS])
        ]
        x, y = np.array(points).reshape(-1, 2).T
        chart.line(x, y, name if len(runs) > 1 else "", marker="o", markersize=3)
    chart.axes.set_xlim(left=0)
    chart.axes.set_ylim(bottom=0)
    return chart


def success_curve(runs: Mapping[str, Sequence[EpisodeRecord]]) -> Chart:
    """Chart the share of episodes that succeeded, against all steps driven."""
    chart = Chart(
        "Share of episodes that succeeded, exploration included.", "steps driven", "success (%)"
    )
    for name, episodes in runs.items():
        windows = _windows(episodes)
        shares = [100 * np.mean([record.outcome == SUCCESS for record in w]) for w in windows]
        chart.line(
            [window[-1].total_steps for window in windows], shares, name, marker="o", markersize=3
        )
    return chart


def outcomes(episodes: Sequence[EpisodeRecord]) -> Chart:
    """Chart how the episodes ended."""
    chart = Chart("How the episodes ended.", "episode", "share (%)")
    windows = _windows(episodes)
    edges = [window[0].episode - 0.5 for window in windows] + [episodes[-1].episode + 0.5]
    below = np.zeros(len(windows))
    for outcome, colour in zip(OUTCOMES, _OUTCOME_COLOURS, strict=True):
        shares = np.array([100 * np.mean([r.outcome == outcome for r in w]) for w in windows])
        if shares.any():
            chart.axes.stairs(
                below + shares, edges, baseline=below, fill=True, color=colour, label=outcome
            )
            below = below + shares
    chart.axes.locator_params(axis="x", integer=True)
    chart.axes.margins(0)
    return chart


def trajectories(caption: str, tracks: Iterable[Track], settings: Settings, colour: str) -> Chart:
    """Chart episodes as seen from their lines."""
    chart = Chart(caption, "along the line (m)", "offset (m)", equal=True)
    chart.axes.axhspan(
        -settings.goal_offset, settings.goal_offset, color=GREEN, alpha=0.2, linewidth=0
    )
    for bound in (-settings.max_offset, settings.max_offset):
        chart.axes.axhline(bound, color=RED, linewidth=0.8, linestyle="--")
    for track in tracks:
        x, y = np.transpose(track)
        chart.line(x, y, color=colour, linewidth=1.2, marker="o", markersize=3, markevery=[0])
    return chart


def policy_maps(policy: Policy) -> list[Chart]:
    """Chart the greedy turn rate, and the value, over (delta, alpha)."""
    bound, fastest = policy.settings.max_offset, policy.settings.max_turn_rate
    deltas, alphas = np.linspace(-bound, bound, 81), np.linspace(-pi, pi, 73)[:-1] + pi / 72
    charts = []
    for caption, function, label, colours in (
        (
            "The greedy turn rate: red turns left, blue right.",
            policy.turn_rate,
            "rad/s",
            {"cmap": "RdBu_r", "vmin": -fastest, "vmax": fastest},
        ),
        (
            "The cost that the learner expects from each state on.",
            policy.value,
            "cost to go",
            {"cmap": "viridis"},
        ),
    ):
        chart = Chart(caption, "heading error alpha (degrees)", "offset delta (m)")
        table = np.array(
            [[function(delta, alpha) for alpha in alphas.tolist()] for delta in deltas.tolist()]
        )
        # A few states near the bounds cost far more than the rest, and would wash the map out.
        style = {"vmax": np.quantile(table, 0.9), **colours}
        image = chart.axes.imshow(
            table,
            origin="lower",
            aspect="auto",
            extent=(-180, 180, -bound, bound),
            interpolation="none",
            **style,
        )
        chart.axes.set_xticks(range(-180, 181, 90))
        chart.colour_bar(image, label)
        charts.append(chart)
    return charts


def step_response(model: VehicleModel, speed: float, turn_rate: float) -> Chart:
    """Chart the fitted answer to a sudden turn command while driving straight."""
    chart = Chart("The learned answer to a sudden turn command.", "time (s)", "turn rate (rad/s)")
    settling = model.turn.dead_time + turn_rate / model.turn.acceleration + 5 * model.turn.lag
    times = np.linspace(-0.3, max(1.0, 1.2 * settling), 200)
    drivetrain = Drivetrain(model, -60.0)
    drivetrain.command(-60.0, speed, 0.0)
    drivetrain.command(0.0, speed, turn_rate)
    answer = []
    for time in times.tolist():
        drivetrain.advance(time)
        answer.append(drivetrain.velocity[1])
    chart.line(times, turn_rate * (times > 0), "commanded", color=GREY)
    chart.line(times, answer, "robot", color=BLUE)
    return chart


def track(
    x: Floats, y: Floats, reference: Floats | None = None, frame: str = "the odometry frame"
) -> Chart:
    """Chart where the robot drove."""
    chart = Chart(f"The track in {frame}; the dot is its start.", "x (m)", "y (m)", equal=True)
    if reference is not None:
        chart.line(reference[:, 0], reference[:, 1], "reference", color=GREY, linewidth=4)
    chart.line(x, y, "robot", color=BLUE, linewidth=1.2)
    chart.axes.plot(x[:1], y[:1], "o", color=INK)
    return chart


def over_time(caption: str, unit: str, series: Mapping[str, tuple[Floats, Floats]]) -> Chart:
    """Chart named series of times and values, from the earliest time on."""
    chart = Chart(caption, "time (s)", unit)
    start = min((times[0] for times, _ in series.values() if len(times)), default=0.0)
    for name, (times, values) in series.items():
        chart.series(times - start, values, name)
    return chart
