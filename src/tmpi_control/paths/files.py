"""Path files: their waypoints, checked, and the text that saves them."""

from __future__ import annotations

import pathlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from math import isnan, tau
from typing import NamedTuple

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats
from tmpi_control.paths.path import MOST_POINTS, Path, check_points
from tmpi_control.paths.reading.columns import parse_choice
from tmpi_control.paths.reading.content import Content
from tmpi_control.paths.reading.geodetic import (
    blaming_degrees,
    refuse_apparent_degrees,
    refuse_mission,
    says_metres,
)
from tmpi_control.paths.reading.layout import MOST_TITLE_LINES
from tmpi_control.paths.reading.nav2_panel import is_panel_file, read_panel_file
from tmpi_control.paths.reading.table import read_table
from tmpi_control.paths.reading.totals import refuse_sum_at_the_end
from tmpi_control.textfile import lines_of

_MOST_BYTES = 100_000_000
_MOST_LINES = 4 * MOST_POINTS
_FRAME = re.compile(r"[\w/][\w/.:-]*")


class Waypoints(NamedTuple):
    """The content of a path file."""

    poses: Floats
    """Rows of x, y and yaw, which is NaN where not given."""
    frame: str = ""
    speeds: Floats | None = None
    """The speed limit at each pose, in m/s; NaN where it has none."""

    @property
    def columns(self) -> list[str]:
        """Those that say something."""
        has_yaw = not np.isnan(self.poses[:, 2]).all()
        has_speed = self.speeds is not None
        return ["x", "y"] + ["yaw"] * has_yaw + ["speed"] * has_speed + ["frame"] * bool(self.frame)

    def as_text(self) -> str:
        """Return the file."""
        columns = self.columns
        ending = f",{self.frame}" * bool(self.frame)
        poses = self.poses[:, : 2 + ("yaw" in columns)]
        table = poses if self.speeds is None else np.column_stack([poses, self.speeds])
        rows = table.round(6).tolist()
        lines = (",".join("" if isnan(v) else str(v + 0.0) for v in row) + ending for row in rows)
        return "\n".join([",".join(columns), *lines, ""])


class PathFile(NamedTuple):
    """A user's file, and how it was understood."""

    waypoints: Waypoints
    columns: dict[str, str]
    """For x, y and each optional value that was read, what the file calls its column."""
    warnings: list[str]


def checked_frame(frame: str) -> str:
    """Return a frame's name without its leading slash, or raise InputError."""
    if frame and not _FRAME.fullmatch(frame):
        raise InputError(f"'{frame:.60}' is not the name of a frame")
    return frame.lstrip("/")


def read_path(file: pathlib.Path, frame: str = "", columns: str = "") -> Path:
    """Return the path in a user's file: in `frame`, or else in the one that the file names."""
    return Path.through(*read_path_file(file, frame, columns).waypoints)


def read_path_file(file: pathlib.Path, frame: str = "", columns: str = "") -> PathFile:
    """Read a user's file with the settings `path_frame` and `path_columns`, or raise InputError."""
    frame = checked_frame(frame)
    with _content_of(file, parse_choice(columns)) as content:
        poses, named, speeds = _waypoints(content)
        if not says_metres(content.columns[role] for role in "xy"):
            refuse_apparent_degrees(poses[:, :2])
        refuse_sum_at_the_end(poses[:, :2], content.last_line)
        return PathFile(Waypoints(poses, frame or named, speeds), content.columns, content.warnings)


def read_waypoints(file: pathlib.Path) -> Waypoints:
    """Return what `Waypoints.as_text` saved, in which no row can be a total."""
    with _content_of(file, []) as content:
        return _waypoints(content)


@contextmanager
def _content_of(file: pathlib.Path, choice: list[str]) -> Iterator[Content]:
    """Give a file's content, and name the file in any InputError about it."""
    with lines_of(file, "path file", _MOST_BYTES, _MOST_LINES) as lines:
        head = list(islice(lines, MOST_TITLE_LINES))
        refuse_mission(head)
        if not is_panel_file(head):
            yield read_table(head, lines, choice)
        elif choice:
            raise InputError("it is YAML, which has no columns for 'path_columns' to choose")
        else:
            with blaming_degrees(head):
                content = read_panel_file(chain(head, lines))
            yield content


def _waypoints(content: Content) -> Waypoints:
    values, frames = content.values, content.frames
    if len(frames) > 1:
        raise InputError(f"it names several frames: {', '.join(sorted(frames)):.100}")
    yaws = values.get("yaw", np.full(len(values["x"]), np.nan))
    _check_radians(yaws)
    poses = np.column_stack([values["x"], values["y"], yaws])
    check_points(poses)
    return Waypoints(poses, checked_frame("".join(frames)), values.get("speed"))


def _check_radians(yaws: Floats) -> None:
    """Refuse degrees. Yaws that count on past a full turn come in small steps."""
    given = yaws[~np.isnan(yaws)]
    if (np.abs(np.diff(given, prepend=0.0)) > tau + 0.01).any():
        raise InputError(f"a yaw of {np.abs(given).max():g} cannot be in radians")
