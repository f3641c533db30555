"""A table's rows, a batch at a time, so that a large file needs little memory."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator
from math import nan
from typing import NamedTuple

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats
from tmpi_control.numbers import parse_number
from tmpi_control.paths.reading.layout import COMMENT, Layout

_BATCH_CHARACTERS = 10_000
_LONGEST_ROW = 1_000_000


class Batch(NamedTuple):
    """Rows without the blank cells at their ends, and the numbers of their lines."""

    rows: list[list[str]]
    lines: list[int]

    def cells(self, column: int) -> list[str]:
        """Return a column, blank where a row is too short."""
        return [row[column] if column < len(row) else "" for row in self.rows]

    def with_any_of(self, columns: list[int]) -> Batch:
        """Return the rows that have a value in one of these columns."""
        chosen = zip(*map(self.cells, columns), strict=True)
        kept = [index for index, cells in enumerate(chosen) if "".join(cells).strip()]
        return Batch([self.rows[i] for i in kept], [self.lines[i] for i in kept])

    def numbers(self, column: int, *, comma_is_decimal: bool, is_optional: bool) -> Floats:
        """Return a column's values, NaN where an optional one is blank, or raise InputError."""
        cells = self.cells(column)
        try:
            plain = np.fromiter(map(float, cells), float, len(cells))
            if np.isfinite(plain).all():
                return plain
        except ValueError:
            pass
        values: list[float] = []
        try:
            for cell in cells:
                if cell.strip():
                    values.append(parse_number(cell, comma_is_decimal=comma_is_decimal))
                elif is_optional:
                    values.append(nan)
                else:
                    raise ValueError(f"x or y is missing, from column {column + 1}")
        except ValueError as error:
            raise InputError(f"line {self.lines[len(values)]}: {error!s:.200}") from None
        return np.array(values)


def batches(lines: Iterable[str], layout: Layout, header_line: str) -> Iterator[Batch]:
    """Yield the rows in the lines below the header, less comments and repeats of the header."""
    size = 0

    def uncommented() -> Iterator[str]:
        nonlocal size
        for line in lines:
            size += len(line)
            if size > _LONGEST_ROW:
                raise csv.Error("the row does not end")
            yield "" if line == header_line or ("#" in line and COMMENT.match(line)) else line

    reader = csv.reader(
        uncommented(), delimiter=layout.separator, skipinitialspace=True, strict=True
    )
    rows: list[list[str]] = []
    numbers: list[int] = []
    above = layout.lines_above
    try:
        for row in reader:
            while row and not row[-1].strip():
                row.pop()
            if row:
                rows.append(row)
                numbers.append(above + reader.line_num)
            if size > _BATCH_CHARACTERS:
                yield Batch(rows, numbers)
                rows, numbers, size = [], [], 0
    except csv.Error as error:
        raise InputError(f"by line {above + reader.line_num}, a quote is amiss ({error})") from None
    yield Batch(rows, numbers)
