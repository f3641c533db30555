"""The page of one run, or of several side by side."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tmpi_control.analysis.figures import model_table
from tmpi_control.analysis.run_data import RunData
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.paths.files import read_waypoints
from tmpi_control.report import plots, route
from tmpi_control.report.chart import BLUE, ORANGE, Chart
from tmpi_control.report.page import Section, write_page
from tmpi_control.settings import SETTINGS
from tmpi_control.settings.declaration import as_text
from tmpi_control.settings.resolve import values_of


def write_run_report(runs: Sequence[RunData], file: Path) -> None:
    """Write the report of a run, or a comparison of several."""
    if len(runs) == 1:
        [run] = runs
        sections = _following(run) if run.job == "follow" else _learning(run)
        title = f"tmpi_control {run.job}: {run.folder.path.resolve().name}"
        write_page(file, title, run.summary(), [*sections, *_robot(run), _settings(run)])
        return
    names = [run.folder.path.resolve().name for run in runs]
    if len(set(names)) < len(names):
        names = [f"{number}: {name}" for number, name in enumerate(names, 1)]
    named = dict(zip(names, runs, strict=True))
    summary = [
        f"{len(runs)} runs compared.",
        *(f"{name}: {run.verdict}" for name, run in named.items()),
    ]
    write_page(file, "tmpi_control: comparison", summary, list(_comparison(named)))


def _learning(run: RunData) -> Iterator[Section]:
    settings, policy = run.settings, run.policy
    if run.episodes:
        yield Section(
            "Learning", [plots.learning_curve({"": run.episodes}), plots.outcomes(run.episodes)]
        )
        half = (len(run.episodes) + 1) // 2
        early, late = run.early_tracks[:half], list(run.late_tracks)[-half:]
        yield Section(
            "Early against late",
            [
                plots.trajectories(f"The first {len(early)} episodes.", early, settings, ORANGE),
                plots.trajectories(f"The last {len(late)} episodes.", late, settings, BLUE),
            ],
            note="Dots are starts, green is the goal band, and dashes are the bounds.",
        )
    if policy:
        yield Section("The policy", plots.policy_maps(policy))


def _robot(run: RunData) -> Iterator[Section]:
    if isinstance(run.policy, PlannedPolicy):
        settings, table = run.settings, model_table(run.figures["response"])
        yield Section(
            "The robot",
            [plots.step_response(run.policy.model, settings.speed, settings.max_turn_rate)],
            table=table if len(table) > 1 else (),
        )


def _following(run: RunData) -> Iterator[Section]:
    log, file = run.tracking, run.folder.followed_path
    if len(log["time"]):
        path = read_waypoints(file).poses[:, :2] if file.exists() else None
        last = {name: column[run.laps[-1]] for name, column in log.items()} if run.laps else log
        which = "last whole lap" if run.laps else "track"
        yield Section(
            "Following",
            [
                route.coloured_track(
                    f"The {which}, by its error.",
                    last,
                    1000 * np.abs(last["cross_track"]),
                    "mm",
                    path,
                ),
                route.coloured_track(
                    f"The {which}, by its speed.", last, np.abs(last["speed"]), "m/s", path
                ),
                _cross_track({"": run}),
                plots.over_time(
                    "The commands.",
                    "command",
                    {
                        "turn rate (rad/s)": (log["time"], log["turn_rate"]),
                        "speed (m/s)": (log["time"], log["speed"]),
                    },
                ),
            ],
        )
        if run.laps:
            yield Section(
                "Laps", [route.lap_errors(run.figures["laps"]), route.laps_overlaid(log, run.laps)]
            )
        if run.last_result and path is not None:
            yield Section(
                "Arrival",
                [route.arrival(log, path, run.settings.goal_tolerance)],
                note=f"T{str(run.last_result)[1:]}.",
            )


def _cross_track(runs: dict[str, RunData]) -> Chart:
    series = {
        name: (run.tracking["time"] - run.tracking["time"][0], 1000 * run.tracking["cross_track"])
        for name, run in runs.items()
    }
    return plots.over_time("Offset to the left of the path.", "cross-track error (mm)", series)


def _comparison(runs: dict[str, RunData]) -> Iterator[Section]:
    if episodes := {name: run.episodes for name, run in runs.items() if run.episodes}:
        yield Section("Learning", [plots.learning_curve(episodes), plots.success_curve(episodes)])
    if following := {name: run for name, run in runs.items() if len(run.tracking["time"])}:
        yield Section("Following", [_cross_track(following)])
    rows = [
        [name, *(as_text(getattr(run.settings, name)) for run in runs.values())]
        for name in SETTINGS
    ]
    differing = [row for row in rows if len(set(row[1:])) > 1 and row[0] != "out"]
    yield Section("Settings that differ", table=[["setting", *runs], *differing])


def _settings(run: RunData) -> Section:
    rows = [
        (name, as_text(value), SETTINGS[name].unit)
        for name, value in values_of(run.job, run.settings).items()
    ]
    return Section("Settings", table=[("setting", "value", "unit"), *rows], folded=True)
