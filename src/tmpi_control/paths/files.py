"""Paths in CSV files, as people and spreadsheets save them."""

from __future__ import annotations

import csv
import pathlib
import re
from collections.abc import Iterator
from math import isnan, nan, tau
from typing import NamedTuple

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats
from tmpi_control.numbers import parse_number
from tmpi_control.paths.path import MOST_POINTS, Path, check_points
from tmpi_control.textfile import read_text

_MOST_BYTES = 100_000_000
_MOST_TITLE_LINES = 50
_SEPARATORS = ",;\t| "
_COMMENT = re.compile(r"\s*#([\s\d-]|$)")  # But not a spreadsheet's #N/A or #DIV/0!.
_COLUMN = re.compile(r"#?\s*(?:([xy])\s*(?:_m|\(m\)|\[m\])?|(yaw)\s*(?:_rad|\(rad\)|\[rad\])?)")
_FRAME = re.compile(r"[\w/][\w/.:-]*")


class Waypoints(NamedTuple):
    """The content of a path file."""

    poses: Floats
    """Rows of x, y and yaw, which is NaN where not given."""
    frame: str = ""

    def as_text(self) -> str:
        """Return the file, with only the columns that say something."""
        has_yaw = not np.isnan(self.poses[:, 2]).all()
        header = "x,y" + ",yaw" * has_yaw + ",frame" * bool(self.frame)
        ending = f",{self.frame}" * bool(self.frame)
        rows = self.poses[:, : 2 + has_yaw].round(6).tolist()
        lines = (",".join("" if isnan(v) else str(v + 0.0) for v in row) + ending for row in rows)
        return "\n".join([header, *lines, ""])


def checked_frame(frame: str) -> str:
    """Return a frame's name without its leading slash, or raise InputError."""
    if frame and not _FRAME.fullmatch(frame):
        raise InputError(f"'{frame:.60}' is not the name of a frame")
    return frame.lstrip("/")


def read_path(file: pathlib.Path, frame: str = "") -> Path:
    """Return the path in a CSV file: in `frame`, or else in the one that the file names."""
    poses, named = read_waypoints(file)
    return Path.through(poses, checked_frame(frame) or named)


def read_waypoints(file: pathlib.Path) -> Waypoints:
    """Return the content of a CSV file with columns x and y, or raise InputError with the cause."""
    lines = read_text(file, "path file", _MOST_BYTES).splitlines()
    try:
        if sum(map(bool, lines)) > MOST_POINTS + _MOST_TITLE_LINES:
            raise InputError(f"it has {len(lines):,} lines; the limit is {MOST_POINTS:,} points")
        frames: set[str] = set()
        poses = np.reshape(list(_poses(lines, frames)), (-1, 3))
        if len(frames) > 1:
            raise InputError(f"it names several frames: {', '.join(sorted(frames)):.100}")
        _check_radians(poses[:, 2])
        check_points(poses)
        return Waypoints(poses, checked_frame("".join(frames)))
    except (InputError, csv.Error) as error:
        raise InputError(f"path file {file}: {error}") from None


def _check_radians(yaws: Floats) -> None:
    """Refuse degrees. Yaws that count on past a full turn come in small steps."""
    given = yaws[~np.isnan(yaws)]
    if (np.abs(np.diff(given, prepend=0.0)) > tau + 0.01).any():
        raise InputError(f"a yaw of {np.abs(given).max():g} cannot be in radians")


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the number of the header's line, its separator, and its names."""
    for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        for separator in _SEPARATORS:
            # numpy.savetxt writes its header after "# ".
            row = csv.reader([line.removeprefix("# ")], delimiter=separator, skipinitialspace=True)
            cells = [cell.strip().lower() for cell in next(row, [])]
            names = [
                match[1] or match[2] if (match := _COLUMN.fullmatch(cell)) else cell
                for cell in cells
            ]
            if "x" not in names or "y" not in names:
                continue
            # Split at spaces, a title such as "x and y in metres" would pass for a header.
            if separator == " " and names.index("y") != names.index("x") + 1:
                continue
            if names.count("x") + names.count("y") > 2:
                raise InputError(f"line {number} names a column x or y twice")
            return number, separator, names
    raise InputError("no header line names the columns x and y (in metres), as in 'x,y'")


def _cell(row: list[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def _poses(lines: list[str], frames: set[str]) -> Iterator[tuple[float, float, float]]:
    """Yield each row's x, y and yaw, and add its frame to `frames`."""
    header_line, separator, names = _header(lines)
    x, y, header = names.index("x"), names.index("y"), lines[header_line - 1]
    yaw, frame = (names.index(name) if name in names else None for name in ("yaw", "frame"))
    decimal_comma = separator == ";"
    body = ("" if line == header or _COMMENT.match(line) else line for line in lines[header_line:])
    rows = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            if not "".join(row).strip():
                continue
            if len(row) > len(names) and "".join(row[len(names) :]).strip():
                raise ValueError(
                    f"it has {len(row)} values but the header has {len(names)}; "
                    "with decimal commas, separate the columns by semicolons"
                )
            if len(row) <= max(x, y):
                raise ValueError("x or y is missing")
            heading, named = (_cell(row, column) for column in (yaw, frame))
            if named and not named.isdigit():  # A video's frames are numbered.
                frames.add(named)
            yield (
                parse_number(row[x], comma_is_decimal=decimal_comma),
                parse_number(row[y], comma_is_decimal=decimal_comma),
                parse_number(heading, comma_is_decimal=decimal_comma) if heading else nan,
            )
    except ValueError as error:
        raise InputError(f"line {header_line + rows.line_num}: {error}") from None
    except csv.Error as error:
        raise InputError(
            f"by line {header_line + rows.line_num}, a quote is amiss ({error})"
        ) from None
