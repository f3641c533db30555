"""Finding the header among a table's first lines, and by it the layout."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tmpi_control.errors import InputError
from tmpi_control.paths.reading.columns import (
    POINTER,
    Columns,
    chosen_columns,
    message_positions,
    named_columns,
    names_in,
    plain_name,
    with_frame,
)
from tmpi_control.paths.reading.geodetic import blaming_degrees
from tmpi_control.paths.reading.layout import SEPARATORS, Layout, cells_of
from tmpi_control.paths.reading.unnamed import unnamed_layout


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
    if named := _with_roles(head, choice) or _of_messages(head, choice):
        return named
    with blaming_degrees(head):
        return unnamed_layout(head, choice)


def _splits(head: list[str], containing: str) -> Iterator[_Split]:
    for number, line in enumerate(head, 1):
        for separator in SEPARATORS if containing in line.lower() else "":
            # numpy.savetxt writes its header after "# ".
            cells = cells_of(line.removeprefix("# "), separator)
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
