"""Paths in CSV files, as people and spreadsheets save them."""

from __future__ import annotations

import csv
import pathlib
import re
from collections.abc import Iterator

from tmpi_control.errors import InputError
from tmpi_control.numbers import parse_number
from tmpi_control.paths.path import MOST_POINTS, Path
from tmpi_control.textfile import read_text

_MOST_BYTES = 100_000_000
_MOST_TITLE_LINES = 50
_SEPARATORS = ",;\t| "
_COMMENT = re.compile(r"\s*#([\s\d-]|$)")  # But not a spreadsheet's #N/A or #DIV/0!.
_COLUMN = re.compile(r"#?\s*([xy])\s*(?:_m|\(m\)|\[m\])?")


def read_path(file: pathlib.Path) -> Path:
    """Return the path in a CSV file with columns x and y, or raise InputError with the cause."""
    lines = read_text(file, "path file", _MOST_BYTES).splitlines()
    try:
        if sum(map(bool, lines)) > MOST_POINTS + _MOST_TITLE_LINES:
            raise InputError(f"it has {len(lines):,} lines; the limit is {MOST_POINTS:,} points")
        return Path(list(_points(lines)))
    except (InputError, csv.Error) as error:
        raise InputError(f"path file {file}: {error}") from None


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the number of the header's line, its separator, and its names."""
    for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        for separator in _SEPARATORS:
            # numpy.savetxt writes its header after "# ".
            row = csv.reader([line.removeprefix("# ")], delimiter=separator, skipinitialspace=True)
            cells = [cell.strip().lower() for cell in next(row, [])]
            names = [match[1] if (match := _COLUMN.fullmatch(cell)) else cell for cell in cells]
            if "x" not in names or "y" not in names:
                continue
            # Split at spaces, a title such as "x and y in metres" would pass for a header.
            if separator == " " and names.index("y") != names.index("x") + 1:
                continue
            if names.count("x") + names.count("y") > 2:
                raise InputError(f"line {number} names a column x or y twice")
            return number, separator, names
    raise InputError("no header line names the columns x and y (in metres), as in 'x,y'")


def _points(lines: list[str]) -> Iterator[tuple[float, float]]:
    header_line, separator, names = _header(lines)
    x, y, header = names.index("x"), names.index("y"), lines[header_line - 1]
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
            yield (
                parse_number(row[x], comma_is_decimal=decimal_comma),
                parse_number(row[y], comma_is_decimal=decimal_comma),
            )
    except ValueError as error:
        raise InputError(f"line {header_line + rows.line_num}: {error}") from None
    except csv.Error as error:
        raise InputError(
            f"by line {header_line + rows.line_num}, a quote is amiss ({error})"
        ) from None
