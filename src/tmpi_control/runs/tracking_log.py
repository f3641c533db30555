"""tracking.csv and path.csv: what a following run did, and what it was asked to do."""

from __future__ import annotations

from pathlib import Path as File

import numpy as np

from tmpi_control.control.following import TrackingSample
from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats
from tmpi_control.paths.path import Path
from tmpi_control.runs.files import append_lines, csv_text, replace_file, whole_lines
from tmpi_control.runs.folder import RunFolder


class TrackingLog:
    """Writes a following run's files."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        folder.claim()
        append_lines(folder.tracking, csv_text([TrackingSample._fields]))

    def add(self, sample: TrackingSample) -> None:
        """Append one step."""
        append_lines(self._folder.tracking, csv_text([[round(value, 6) for value in sample]]))

    def set_path(self, path: Path) -> None:
        """Keep a copy of the latest path."""
        replace_file(
            self._folder.followed_path, csv_text([("x", "y"), *path.points.tolist()]).encode()
        )


def read_tracking(file: File) -> dict[str, Floats]:
    """Return each column of a tracking.csv."""
    names = TrackingSample._fields
    try:
        rows = np.array([line.split(",") for line in whole_lines(file)][1:], dtype=float)
        return dict(zip(names, rows.reshape(-1, len(names)).T, strict=True))
    except ValueError as error:
        raise InputError(f"{file} is damaged: {error}") from error
