"""The pages of an analysed bag and of a replayed one."""

from __future__ import annotations

from pathlib import Path as File

import numpy as np

from tmpi_control.bags.analyze import BagAnalysis
from tmpi_control.bags.driving import cruising_speed
from tmpi_control.bags.replay import Replay
from tmpi_control.geometry import Floats
from tmpi_control.paths.path import Path
from tmpi_control.report import plots
from tmpi_control.report.chart import Chart
from tmpi_control.report.page import Section, write_page
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.motion import TURN, PooledMotion

_BINS = 1000


def write_bag_report(analysis: BagAnalysis, file: File) -> None:
    """Write the page of an analysis."""
    recording, reference = analysis.recording, analysis.reference
    time, x, y, _ = recording.poses.T
    points = reference.points if isinstance(reference, Path) else None
    intervals = {"": _peaks(time[1:], 1000 * recording.spans)}
    sections = [
        Section(
            "Track and timing",
            [
                plots.track(x, y, points),
                plots.over_time("Time between poses.", "interval (ms)", intervals),
            ],
        )
    ]
    if analysis.estimate:
        model = analysis.estimate.model
        charts = [
            _fit(analysis.drives[-1], model),
            plots.step_response(model, cruising_speed(analysis.drives), 1.0),
        ]
        sections.append(Section("The robot", charts))
    if analysis.errors:
        offsets, headings = analysis.errors
        charts = [
            plots.over_time(
                "Offset to the left of the reference.",
                "cross-track error (m)",
                {"": (time, offsets)},
            ),
            plots.over_time(
                "Yaw minus the reference's heading.", "heading error (rad)", {"": (time, headings)}
            ),
        ]
        sections.append(Section("Errors", charts))
    if episodes := recording.episodes:
        sections.append(
            Section("Episodes", [plots.learning_curve({"": episodes}), plots.outcomes(episodes)])
        )
    write_page(
        file, f"tmpi_control bag: {recording.path.resolve().name}", analysis.summary(), sections
    )


def write_replay_report(replay: Replay, file: File) -> None:
    """Write the page of a replay."""
    time, _, ours, _, theirs = replay.rows.T
    _, x, y, _ = replay.recording.poses.T
    turning = {"recorded": (time, theirs), "policy": (time, ours)}
    charts = [
        plots.over_time("Commanded turn rates.", "turn rate (rad/s)", turning),
        plots.track(x, y),
    ]
    title = f"tmpi_control replay: {replay.recording.path.resolve().name}"
    write_page(file, title, replay.summary(), [Section("Commands", charts)])


def _peaks(times: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Thin a series without losing its spikes."""
    starts = np.arange(0, len(values), len(values) // _BINS + 1)
    return times[starts], np.maximum.reduceat(values, starts)


def _fit(drive: Drive, model: VehicleModel) -> Chart:
    motion = PooledMotion([drive])
    turns = {
        "measured": motion.observed[TURN],
        "commanded": motion.predict(VehicleModel())[TURN],
        "model": motion.predict(model)[TURN],
    }
    series = {name: (drive.poses[1:, 0], turn / motion.duration) for name, turn in turns.items()}
    return plots.over_time("The fit, on the most steered stretch.", "turn rate (rad/s)", series)
