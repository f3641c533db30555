"""How a table is laid out: its separator, its header and its columns."""

from __future__ import annotations

import csv
import re
from typing import NamedTuple

from tmpi_control.paths.reading.columns import (
    Columns,
)

MOST_TITLE_LINES = 50
COMMENT = re.compile(r"\s*#([\s\d-]|$)")  # But not a spreadsheet's #N/A or #DIV/0!.
SEPARATORS = ",;\t| "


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


def cells_of(line: str, separator: str) -> list[str]:
    """Return the cells of one line."""
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]
