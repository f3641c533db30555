"""The page of a replayed bag."""

from __future__ import annotations

from pathlib import Path as File

from tmpi_control.bags.replay import Replay
from tmpi_control.report import plots
from tmpi_control.report.page import Section, write_page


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
