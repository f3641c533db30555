"""How a table is laid out, judged by its first lines: the separator, the header, the columns."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from tmpi_control.errors import InputError
from tmpi_control.numbers import is_number
from tmpi_control.paths.reading.columns import (
    CHOSEN_ROLES,
    POINTER,
    Columns,
    chosen_columns,
    message_positions,
    named_columns,
    names_in,
    plain_name,
    with_frame,
)

MOST_TITLE_LINES = 50
COMMENT = re.compile(r"\s*#([\s\d-]|$)")  # But not a spreadsheet's #N/A or #DIV/0!.
_SEPARATORS = ",;\t| "
_SAMPLED_CHARACTERS = 1000


class Layout(NamedTuple):
    """Where a table's values are."""

    separator: str
    lines_above: int
    """The titles and the header."""
    header: list[str]
    """Empty if there is none."""
    columns: Columns
    is_guessed: bool = False
    """Whether neither a header nor the user gave the columns."""
    has_gaps: bool = False
    """Whether rows without x and y are expected: they hold other topics' messages."""

    def name_of(self, column: int) -> str:
        """Return what the user would call a column."""
        named = self.header[column].strip("# ") if column < len(self.header) else ""
        return named or f"column {column + 1}"


class _Split(NamedTuple):
    """A line that might be the header, if this is the separator."""

    separator: str
    number: int
    cells: list[str]
    names: list[str]

    def with_columns(self, columns: Columns, *, has_gaps: bool = False) -> Layout:
        return Layout(self.separator, self.number, self.cells, columns, has_gaps=has_gaps)


def find_layout(head: list[str], choice: list[str]) -> Layout:
    """Return the layout of a table that begins with these lines, or raise InputError."""
    if wanted := [plain_name(name) for name in names_in(choice)]:
        for split in _splits(head, wanted[0]):
            if set(wanted) <= set(split.names):
                return split.with_columns(
                    chosen_columns(choice, split.names),
                    has_gaps=bool(message_positions(split.names)),
                )
        raise InputError(f"no header line has {' and '.join(names_in(choice))} of 'path_columns'")
    return _with_roles(head, choice) or _of_messages(head, choice) or _unnamed(head, choice)


def _cells(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def _splits(head: list[str], containing: str) -> Iterator[_Split]:
    for number, line in enumerate(head, 1):
        for separator in _SEPARATORS if containing in line.lower() else "":
            # numpy.savetxt writes its header after "# ".
            cells = _cells(line.removeprefix("# "), separator)
            yield _Split(separator, number, cells, [plain_name(cell) for cell in cells])


def _with_roles(head: list[str], choice: list[str]) -> Layout | None:
    for split in _splits(head, "x"):
        columns = named_columns(split.names)
        # Split at spaces, a title such as "x and y in metres" would pass for a header.
        if not columns or (split.separator == " " and columns["y"] != columns["x"] + 1):
            continue
        if choice:
            return split.with_columns(chosen_columns(choice, split.names))
        if split.names.count("x") + split.names.count("y") > 2:
            raise InputError(f"line {split.number} names a column x or y twice: {POINTER}")
        return split.with_columns(columns)
    return None


def _of_messages(head: list[str], choice: list[str]) -> Layout | None:
    for split in _splits(head, "x"):
        if not (positions := message_positions(split.names)):
            continue
        if choice:
            return split.with_columns(chosen_columns(choice, split.names), has_gaps=True)
        if len(positions) > 1:
            first, second = (split.cells[columns["x"]] for columns in positions[:2])
            raise InputError(
                f"line {split.number} has several positions, such as {first:.80} and "
                f"{second:.80}: {POINTER}"
            )
        return split.with_columns(with_frame(positions[0], split.names), has_gaps=True)
    return None


def _unnamed(head: list[str], choice: list[str]) -> Layout:
    """Return the layout of a table with no header, or with one whose names say nothing."""
    separator, rows = _rows_of_numbers(head)
    start, first = next(iter(rows.items()))
    _refuse_numbered_header(start, list(rows.values()))
    above = next((line for line in reversed(head[:start]) if line.strip()), "")
    header = _cells(above.removeprefix("# "), separator)
    is_header = len(header) == len(first) if separator == " " else len(header) > 1
    header = header if is_header else []
    if choice:
        columns = chosen_columns(choice, [plain_name(cell) for cell in header])
        return Layout(separator, start, header, columns)
    if header:
        raise InputError(f"the header '{above:.80}' has no x and y: {POINTER}, by name or number")
    while not first[-1]:
        first.pop()
    if len(first) > len(CHOSEN_ROLES) or not all(map(is_number, first)):
        raise InputError(
            f"it has no header, and line {start + 1} has {len(first)} values "
            f"({', '.join(first):.80}): {POINTER}, counted from 1"
        )
    columns = {role: index for index, role in enumerate(CHOSEN_ROLES[: len(first)])}
    return Layout(separator, start, [], columns, is_guessed=True)


def _rows_of_numbers(head: list[str]) -> tuple[str, dict[int, list[str]]]:
    """Return the separator that makes the most of the cells numbers, and such rows by index."""
    lines = {i: line for i, line in enumerate(head) if not COMMENT.match(line)}

    def numbers_in(line: str, separator: str) -> list[bool]:
        return [is_number(cell) for cell in _cells(line[:_SAMPLED_CHARACTERS], separator) if cell]

    def score(separator: str) -> float:
        rows = [numbers_in(line, separator) for line in lines.values()]
        return sum(sum(row) / len(row) for row in rows if sum(row) > 1)

    separator = max(_SEPARATORS, key=score)
    if not score(separator):
        raise InputError(
            "it has no header with x and y, no rows of numbers, and no waypoints of Nav2's panel"
        )
    # A first row with a slip in it must not pass for a title.
    rows = {
        index: _cells(line, separator)
        for index, line in lines.items()
        if len(kinds := numbers_in(line, separator)) > 1 and sum(kinds) >= min(2, len(kinds) / 2)
    }
    return separator, rows


def _refuse_numbered_header(start: int, rows: list[list[str]]) -> None:
    """Refuse the 0,1,2 that pandas writes above columns without names."""
    first, *rest = ([cell for cell in row if cell] for row in rows)
    counts = first == [str(number) for number in range(len(first))]
    if counts and rest and all("." in cell for row in rest for cell in row[-len(first) :]):
        raise InputError(
            f"line {start + 1} may be a waypoint, or the columns' numbers: put a header such as "
            "'x,y' above it, or in its place"
        )
