"""tracking.csv, events.jsonl and path.csv: what a following run did, and was asked to do."""

from __future__ import annotations

import json
from itertools import chain, islice
from pathlib import Path as File
from typing import Any, NamedTuple

import numpy as np

from tmpi_control.control.outcome import Outcome, Result, TrackingSample
from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, wrap
from tmpi_control.paths.files import Waypoints, read_waypoints
from tmpi_control.paths.path import Path
from tmpi_control.paths.track import waypoints_along
from tmpi_control.runs.files import append_lines, csv_text, replace_file, whole_lines
from tmpi_control.runs.folder import RunFolder


class TrackingLog:
    """Writes a following run's files."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        folder.claim()
        append_lines(folder.tracking, csv_text([TrackingSample._fields]))

    def add(self, sample: TrackingSample, result: Result | None) -> None:
        """Append one step, and the result if the goal ended with it."""
        append_lines(self._folder.tracking, csv_text([[round(value, 6) for value in sample]]))
        if result:
            self._add_event(
                "goal", sample.time, **result._asdict() | {"outcome": result.outcome.value}
            )

    def add_change(self, time: float) -> None:
        """Note that the robot was found to have changed."""
        self._add_event("changed", time)

    def add_lap(self, time: float) -> None:
        """Note that one of several laps is over."""
        self._add_event("lap", time)

    def _add_event(self, event: str, time: float, **details: object) -> None:
        entry = {"event": event, "time": round(time, 6), **details}
        append_lines(self._folder.events, json.dumps(entry) + "\n")

    def set_path(self, path: Path) -> None:
        """Keep a copy of the latest path."""
        poses = np.column_stack([path.points, np.full(len(path.points), np.nan)])
        poses[-1, 2] = np.nan if path.final_yaw is None else path.final_yaw
        waypoints = Waypoints(poses, path.frame, path.speeds)
        replace_file(self._folder.followed_path, waypoints.as_text().encode())


class Events(NamedTuple):
    """What happened in a following run, and when."""

    results: list[tuple[float, Result]]
    changes: list[float]
    laps: list[float]


def _result(event: dict[str, Any]) -> Result:
    x, y, distance = (float(event[name]) for name in ("x", "y", "distance"))
    turned = event.get("heading_error")
    return Result(Outcome(event["outcome"]), x, y, distance, turned and float(turned))


def read_events(file: File) -> Events:
    """Return the content of an events.jsonl."""
    try:
        events = [json.loads(line) for line in whole_lines(file)]
        results = [(float(e["time"]), _result(e)) for e in events if e["event"] == "goal"]
        changes, laps = (
            [float(e["time"]) for e in events if e["event"] == kind] for kind in ("changed", "lap")
        )
        return Events(results, changes, laps)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged: {error}") from error


def read_tracking(file: File) -> dict[str, Floats]:
    """Return each column of a tracking.csv."""
    names = TrackingSample._fields
    try:
        lines = islice(whole_lines(file), 1, None)
        first = next(lines, None)
        rows = np.loadtxt(chain([first], lines), delimiter=",") if first else np.empty(0)
        return dict(zip(names, rows.reshape(-1, len(names)).T, strict=True))
    except ValueError as error:
        raise InputError(f"{file} is damaged: {error}") from error


def driven_route(run: File) -> Waypoints:
    """Return where the robot of a following run drove."""
    folder = RunFolder(run)
    log = read_tracking(folder.tracking)
    if not len(log["time"]):
        raise InputError(f"the run in {run} has no bag, and followed no path: run it with 'record'")
    # The log has no yaw, but its speed tells which way the robot faced.
    x, y = (np.gradient(log[name]) if len(log["time"]) > 1 else log[name] for name in "xy")
    yaws = np.arctan2(y, x) + np.pi * (log["speed"] < 0)
    given = read_waypoints(folder.followed_path)
    poses = np.column_stack([log["x"], log["y"], np.where(log["speed"] < 0, wrap(yaws), np.nan)])
    poses[-1, 2] = given.poses[-1, 2]
    return waypoints_along(poses, given.frame)
