"""The layout of a table in which no header names x and y."""

from __future__ import annotations

from tmpi_control.errors import InputError
from tmpi_control.numbers import is_number
from tmpi_control.paths.reading.columns import (
    POINTER,
    chosen_columns,
    plain_name,
)
from tmpi_control.paths.reading.layout import COMMENT, SEPARATORS, Layout, cells_of

_SAMPLED_CHARACTERS = 1000
_GUESSED_ROLES = ("x", "y", "yaw")


def unnamed_layout(head: list[str], choice: list[str]) -> Layout:
    """Return the layout of a table that begins with these lines, or raise InputError."""
    separator, rows = _rows_of_numbers(head)
    start, first = next(iter(rows.items()))
    _refuse_numbered_header(start, list(rows.values()))
    header = _unknown_header(head[:start], separator, len(first))
    if choice:
        columns = chosen_columns(choice, [plain_name(cell) for cell in header])
        return Layout(separator, start, header, columns)
    if header:
        names = separator.join(header)
        raise InputError(f"the header '{names:.80}' has no x and y: {POINTER}, by name or number")
    while len(first) > 2 and not first[-1]:
        first.pop()
    if len(first) > len(_GUESSED_ROLES):
        raise InputError(
            f"it has no header, and line {start + 1} has {len(first)} values "
            f"({', '.join(first):.80}): {POINTER}, counted from 1"
        )
    if (word := next((cell for cell in first if not is_number(cell)), None)) is not None:
        raise InputError(
            f"line {start + 1}: '{word:.80}' is not a number; if that is no x or y, {POINTER}"
        )
    columns = {role: index for index, role in enumerate(_GUESSED_ROLES[: len(first)])}
    return Layout(separator, start, [], columns, is_guessed=True)


def _unknown_header(above: list[str], separator: str, width: int) -> list[str]:
    """Return the cells of the last line above the numbers that may name their columns."""
    for line in reversed(above):
        cells = cells_of(line.removeprefix("# "), separator)
        filled = sum(map(bool, cells))
        if filled == width if separator == " " else filled > 1:
            return cells
        if filled and not COMMENT.match(line):
            break
    return []


def _rows_of_numbers(head: list[str]) -> tuple[str, dict[int, list[str]]]:
    """Return the separator that makes the most of the cells numbers, and such rows by index."""
    lines = {i: line for i, line in enumerate(head) if not COMMENT.match(line)}

    def numbers_in(line: str, separator: str) -> list[bool]:
        return [is_number(cell) for cell in cells_of(line[:_SAMPLED_CHARACTERS], separator) if cell]

    def score(separator: str) -> float:
        rows = [numbers_in(line, separator) for line in lines.values()]
        return sum(sum(row) / len(row) for row in rows if sum(row) > 1)

    separator = max(SEPARATORS, key=score)
    if not score(separator):
        raise InputError(
            "it has no header with x and y, no rows of numbers, and no waypoints of Nav2's panel"
        )
    # A first row with a slip in it must not pass for a title.
    rows = {
        index: cells
        for index, line in lines.items()
        if len(cells := cells_of(line, separator)) > 1
        and any(kinds := numbers_in(line, separator))
        and sum(kinds) >= min(2, len(kinds) / 2)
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
