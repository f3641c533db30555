"""Rows with more values than the header: further columns, or values that a separator has split."""

from __future__ import annotations

import re

from tmpi_control.errors import InputError
from tmpi_control.numbers import is_number
from tmpi_control.paths.reading.columns import POINTER
from tmpi_control.paths.reading.layout import Layout
from tmpi_control.paths.reading.rows import Batch

_SEMICOLONS = "with decimal commas, separate the columns by semicolons"
_WHOLE = r"(?<![^,])[-+\N{MINUS SIGN}]?\d+"
_SPLIT_NUMBER = re.compile(_WHOLE + r",(\d+(?:[eE][-+]?\d+)?|\d{3}\.\d+) *(?![^,])")
_SPLIT_WITHOUT_PADDING = re.compile(_WHOLE + r",(?!0 *(?:,|$))\d")


class RowWidths:
    """Sees every row, and then says whether the columns can be trusted."""

    def __init__(self, layout: Layout, *, is_chosen: bool) -> None:
        self._layout, self._is_chosen = layout, is_chosen
        self._expected = len(layout.header)
        self._widths: set[int] = set()
        self._has_further_columns = False
        self._split = self._shifted = ""

    def add(self, batch: Batch) -> None:
        """Take in more rows."""
        widths = set(map(len, batch.rows))
        self._widths |= widths
        if not widths:
            return
        self._expected = self._expected or len(batch.rows[0])
        if self._layout.is_guessed and widths != {self._expected}:
            line, row = next(
                (line, row) for row, line in zip(*batch, strict=True) if len(row) != self._expected
            )
            advice = f"{_SEMICOLONS}, or else " * (self._layout.separator == "," and len(row) > 2)
            raise InputError(f"{self._describe(line, row)}; {advice}{POINTER}")
        if max(widths) > self._expected:
            for row, line in zip(*batch, strict=True):
                if len(row) > self._expected:
                    self._add_long(line, row)

    def _add_long(self, line: int, row: list[str]) -> None:
        if self._has_decimal_commas(row):
            self._split = self._split or self._describe(line, row)
        else:
            self._has_further_columns = True
        if not self._shifted and self._could_be_shifted(row):
            self._shifted = self._describe(line, row)

    def _describe(self, line: int, row: list[str]) -> str:
        other = "the header" if self._layout.header else "the first row"
        return f"line {line}: it has {len(row)} values but {other} has {self._expected}"

    def _has_decimal_commas(self, row: list[str]) -> bool:
        extra = len(row) - self._expected
        if self._layout.separator != "," or extra > self._expected:
            return False
        text = ",".join(row)
        # A program that writes 1 as 1,0 does so for both x and y.
        return len(_SPLIT_NUMBER.findall(text)) >= extra and (
            extra > 1 or bool(_SPLIT_WITHOUT_PADDING.search(text))
        )

    def _could_be_shifted(self, row: list[str]) -> bool:
        """Tell whether a name before x and y, such as 'room 3', may have pushed them along."""
        places = [self._layout.columns[role] for role in "xy"]
        shifted = [place + len(row) - self._expected for place in places]
        return min(places) > 0 and all(i < len(row) and is_number(row[i]) for i in shifted)

    def warnings(self) -> list[str]:
        """Return what to say of the rows, or raise InputError if their values may be split."""
        is_ragged = len(self._widths) > 1
        if self._split and (is_ragged or not (self._has_further_columns or self._is_chosen)):
            raise InputError(f"{self._split}; {_SEMICOLONS}, or else name every column in a header")
        if self._shifted and is_ragged:
            raise InputError(f"{self._shifted}; quote a name that has the separator in it")
        widest, last = max(self._widths, default=0), max(self._layout.columns.values())
        if self._is_chosen and widest and last >= max(widest, self._expected):
            raise InputError(f"no row has a column {last + 1}, which 'path_columns' asks for")
        if self._is_chosen or widest <= self._expected:
            return []
        return [
            f"rows have up to {widest} values, and the header's {self._expected} names "
            "were taken for the first of them"
        ]
