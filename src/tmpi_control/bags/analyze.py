"""The figures of `tmpi bag analyze`."""

from __future__ import annotations

from collections import Counter
from math import ceil
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from tmpi_control.analysis.figures import describe_response, error_figures, fit_figures
from tmpi_control.bags.driving import cruising_speed, fit_recordings
from tmpi_control.bags.recording import Recording
from tmpi_control.geometry import Floats, Line, nearest_on_pieces, wrap
from tmpi_control.paths.path import SPACING, Path
from tmpi_control.runs.records import CSV_COLUMNS
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.fit import CannotTellError

_MOST_PATH_SAMPLES = 1_000_000


class BagAnalysis:
    """A recording's track, timing and response, and its errors against a line or path."""

    def __init__(self, recording: Recording, reference: Line | Path | None = None) -> None:
        self.recording = recording
        self.reference = reference
        self.errors = _errors(recording.poses, reference) if reference else None
        self.drives: list[Drive] = []
        self.estimate: Estimate | None = None
        self._why_no_response = None
        try:
            self.estimate, self.drives = fit_recordings([recording])
        except CannotTellError as error:
            self._why_no_response = str(error)
        self.figures = self._figures()

    def _figures(self) -> dict[str, Any]:
        r = self.recording
        figures = {
            **r.provenance(),
            "messages": r.messages,
            "commands": len(r.commands),
            "duration_s": round(float(np.ptp(r.poses[:, 0])), 3),
            "path_length_m": round(float(r.distances[~r.jumps].sum()), 3),
            "odom_rate_hz": _rate(r.poses[:, 0]),
            "cmd_rate_hz": _rate(r.commands[:, 0]),
            "gaps": int(r.gaps.sum()),
            "longest_interval_s": round(float(r.spans.max()), 3),
            "jumps": int(r.jumps.sum()),
            **r.clock,
            "response": None,
            "why_no_response": self._why_no_response,
            "errors": None,
            "outcomes": dict(Counter(episode.outcome for episode in r.episodes)),
            "episodes": [dict(zip(CSV_COLUMNS, episode, strict=False)) for episode in r.episodes],
        }
        if self.estimate:
            speed = cruising_speed(self.drives)
            figures["response"] = fit_figures(self.estimate, speed)
        if self.errors:
            offsets, headings = self.errors
            figures["errors"] = error_figures(offsets, "cross_track", "m") | error_figures(
                headings, "heading", "rad"
            )
        return figures

    def summary(self) -> list[str]:
        """Return the figures as sentences, the most important first."""
        f = self.figures
        lines = [
            f"The robot drove {f['path_length_m']:.2f} m in {f['duration_s']:.1f} s"
            + ("." if f["complete"] else ", in the part of the bag that could be read."),
            *(f"Warning: {warning}." for warning in f["warnings"]),
            f"Odometry: {f['odom_topic']}, {f['messages']:,} messages at {f['odom_rate_hz']} Hz.",
            f"Commands: {f['cmd_topic']}, {f['commands']:,} messages at {f['cmd_rate_hz']} Hz."
            if f["cmd_topic"]
            else "Commands: none found.",
            f"Gaps: {f['gaps']} (longest interval {f['longest_interval_s']:.2f} s). "
            f"Jumps: {f['jumps']} of the pose, {f['time_jumps']} of time. "
            f"Unusable poses: {f['unusable_poses']}.",
            _describe_clock(f),
            describe_response(f["response"])
            if f["response"]
            else f"The bag cannot tell how the robot answers commands: {f['why_no_response']}.",
        ]
        if f["errors"]:
            lines.append(
                "Cross-track error: {rms_cross_track_m:.3f} m RMS, {max_cross_track_m:.3f} m at "
                "most. Heading error: {rms_heading_rad:.3f} rad RMS.".format(**f["errors"])
            )
        if f["episodes"]:
            lines.append(
                "Episodes: " + ", ".join(f"{n:,} {name}" for name, n in f["outcomes"].items()) + "."
            )
        return lines


def _describe_clock(figures: dict[str, Any]) -> str:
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


def _rate(times: Floats) -> float:
    return (
        round((len(times) - 1) / float(np.ptp(times)), 1) if len(times) and np.ptp(times) else 0.0
    )


def _errors(poses: Floats, reference: Line | Path) -> tuple[Floats, Floats]:
    """Return each pose's offset to the left of the reference, and its heading error."""
    _, x, y, yaw = poses.T
    if isinstance(reference, Line):
        return reference.errors((x, y, yaw))  # type: ignore[arg-type, return-value]
    samples = min(ceil(reference.length / SPACING), _MOST_PATH_SAMPLES)
    edges = reference.at(np.linspace(0, reference.length, samples + 1))
    headings = np.arctan2(*np.diff(edges, axis=0).T[::-1])

    def place(points: Floats, yaws: Floats) -> Floats:
        # Heading counts a little, to tell the two passes apart where a path crosses itself.
        return np.column_stack([points, SPACING * np.cos(yaws), SPACING * np.sin(yaws)])

    tree = cKDTree(place((edges[1:] + edges[:-1]) / 2, headings), compact_nodes=False)
    nearest = tree.query(place(poses[:, 1:3], yaw))[1]
    piece, seen = edges[nearest + 1] - edges[nearest], poses[:, 1:3] - edges[nearest]
    _, distance = nearest_on_pieces(seen, piece)
    side = piece[:, 0] * seen[:, 1] - piece[:, 1] * seen[:, 0]
    return np.copysign(distance, side), wrap(yaw - headings[nearest])
